"""One engine writes every output folder, a summary's or a library's. Read it in this order:

observe.py      the disk and the manifest -> a Ledger: what is there, and what the owner did
desire_*.py     the picks, or the filing -> a Place for each photo
diff.py         the two -> Add, Move, Replace and Remove. This is --dry-run
guard.py        whether a file can go without loss; every Replace and Remove asks it again
apply.py        carries them out, under one journal

summary_folder.py and library_folder.py join these steps for the commands.
"""
