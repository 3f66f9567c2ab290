/* Makes one process see a processor with nothing past AVX2. ONNX Runtime has no switch for it.
 * Needs Linux and `cpuid_fault` in /proc/cpuinfo:
 *   cc -shared -fPIC -o /tmp/avx2_only.so benchmarks/avx2_only.c
 *   LD_PRELOAD=/tmp/avx2_only.so python benchmarks/embedding.py
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <err.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static void answer_cpuid(int number, siginfo_t *info, void *context) {
    greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != SI_KERNEL || *(unsigned short *)r[REG_RIP] != 0xa20f) {
        signal(number, SIG_DFL); /* a real crash */
        return;
    }
    unsigned leaf = r[REG_RAX], subleaf = r[REG_RCX], a, b, c, d;
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
    if (leaf == 7 && subleaf == 0) /* the AVX-512 and AMX bits */
        b &= ~0xdc230000u, c &= ~0x00005842u, d &= ~0x03c0010cu;
    if (leaf == 7 && subleaf == 1) /* AVX-VNNI, bf16 and later */
        a = b = c = d = 0;
    r[REG_RAX] = a, r[REG_RBX] = b, r[REG_RCX] = c, r[REG_RDX] = d, r[REG_RIP] += 2;
}

__attribute__((constructor)) static void trap_cpuid(void) {
    struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, 0);
    if (syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0))
        err(1, "cannot trap CPUID");
}
