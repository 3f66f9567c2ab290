"""Real videos of made-up pictures."""

import av
from support.pictures import picture

CODECS = {".avi": "mjpeg", ".3gp": "mpeg4"}


def save_video(path, seed=0, *, seconds=2, utc=None, rotation=0, mirrored=False, tags=None):
    """A frame a second of the picture for `seed`. `utc` and `tags` go into the header."""
    path.parent.mkdir(parents=True, exist_ok=True)
    has_keys = any(key.startswith(("com.", "make", "model")) for key in tags or ())
    options = {"movflags": "use_metadata_tags"} if has_keys else {}
    with av.open(str(path), "w", options=options) as container:
        container.metadata.update({"creation_time": f"{utc}Z"} if utc else {}, **tags or {})
        stream = container.add_stream(CODECS.get(path.suffix.lower(), "libx264"), rate=1)
        stream.width, stream.height = 160, 120
        stream.pix_fmt = "yuvj420p" if path.suffix.lower() == ".avi" else "yuv420p"
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for second in range(seconds):
            frame = av.VideoFrame.from_image(picture(seed, (160, 120)))
            frame.pts = second
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
