import numpy as np
import pytest
import torch
from PIL import Image
from support.pictures import picture
from support.vectors import embed_images

from albumtool.backbone.backbones import SIGLIP, backbone_named
from albumtool.backbone.embedder import Embedder, choose_embedder
from albumtool.backbone.text_tower import embed_text
from albumtool.backbone.weights import weights_folder
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.indexing.sentences import embed_sentences
from albumtool.progress import SILENT

pytestmark = pytest.mark.slow

EXACT = Embedder(precision="fp32")
FAST = Embedder(precision="int8")


def test_the_text_tower_matches_transformers():
    from transformers import SiglipTextModel, SiglipTokenizer

    sentences = ["a red tent", "Nana's 80th: CAKE & café!", "word " * 90]
    folder = weights_folder(SIGLIP, None, SILENT)
    settings = {"padding": "max_length", "max_length": 64, "truncation": True}
    tokens = SiglipTokenizer.from_pretrained(folder)(sentences, **settings, return_tensors="pt")
    theirs = (
        SiglipTextModel.from_pretrained(folder)(tokens.input_ids).pooler_output.detach().numpy()
    )
    cosines = (embed_text(sentences, folder) * theirs).sum(1) / np.linalg.norm(theirs, axis=1)
    assert cosines.min() > 0.999


def test_the_backbone_matches_transformers():
    from transformers import SiglipVisionModel

    image = picture(3)
    scaled = np.asarray(image.resize((224, 224), Image.Resampling.BICUBIC), np.float32) / 127.5 - 1
    reference = SiglipVisionModel.from_pretrained(weights_folder(SIGLIP, None, SILENT))
    with torch.inference_mode():
        theirs = reference(torch.tensor(scaled).permute(2, 0, 1)[None]).pooler_output[0].numpy()
    (ours,) = embed_images(EXACT, [image])
    assert ours @ theirs / np.linalg.norm(theirs) > 0.999


def test_sentences_and_photos_share_a_space():
    colours = ["red", "green", "blue"]
    photos = embed_images(FAST, [Image.new("RGB", (64, 64), colour) for colour in colours])
    sentences = embed_sentences([f"a plain {colour} background" for colour in colours])
    assert (photos @ sentences.T).argmax(1).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "default", dict.fromkeys([FAST, choose_embedder().settled()]), ids=lambda e: e.precision
)
def test_the_fast_paths_are_faithful(shared, default):
    photos = [Image.open(p).convert("RGB") for p in sorted(shared.glob("albums/*/*/*.jpg"))[::24]]
    cosines = (embed_images(default, photos) * embed_images(EXACT, photos)).sum(1)
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.97


def test_int8_is_faithful_on_plain_pictures(shared):
    colours = ["red", "white", "black", "skyblue"]
    pictures = [Image.new("RGB", (640, 480), colour) for colour in colours]
    photos = sorted(shared.glob("albums/*/*/*.jpg"))[::80]
    for path, side in zip(photos, (80, 120, 160, 240), strict=True):
        pictures.append(Image.new("RGB", (640, 480), "white"))
        pictures[-1].paste(Image.open(path).resize((side, side)), (200, 120))
    cosines = (embed_images(FAST, pictures) * embed_images(EXACT, pictures)).sum(1)
    assert cosines.min() > 0.98


@pytest.mark.parametrize("embedder", [EXACT, FAST], ids=["fp32", "int8"])
def test_an_embedding_does_not_depend_on_its_company(embedder):
    together = embed_images(embedder, [picture(1), picture(2), picture(3)])
    assert np.array_equal(together[1], embed_images(embedder, [picture(2)])[0])


def test_batches_shrink_when_memory_runs_out(monkeypatch):
    pictures = [picture(seed) for seed in range(3)]
    expected = embed_images(EXACT, pictures)
    tower = EXACT.tower()
    room = 2

    def cramped(batch, model=tower._outputs):
        if len(batch) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return model(batch)

    monkeypatch.setattr(tower, "_outputs", cramped)
    monkeypatch.setattr(tower, "batch_size", 8)
    np.testing.assert_allclose(embed_images(EXACT, pictures), expected, atol=1e-3)
    assert tower.batch_size == 2
    room = 0
    with pytest.raises(AlbumtoolError, match="--device cpu"):
        embed_images(EXACT, pictures)


def test_the_cache_keeps_backbones_and_precisions_apart():
    resnet = Embedder(backbone_named("resnet50").name)
    assert resnet.backbone_name == "resnet50.a1_in1k"
    assert len({EXACT.kind, FAST.kind, resnet.kind}) == 3


@pytest.mark.parametrize("name", ["no-such-net", "resnet50.no_such_tag"])
def test_an_unknown_backbone_is_named(name):
    with pytest.raises(UsageError, match=name):
        backbone_named(name)


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"something else")
    with pytest.raises(AlbumtoolError, match="another model"):
        weights_folder(SIGLIP, tmp_path, SILENT)


@pytest.mark.slow
def test_middle_is_nearly_the_same_in_int8_and_in_torch(shared):
    photos = [
        SIGLIP.prepare(Image.open(p).convert("RGB"))
        for p in sorted(shared.glob("albums/*/*/*.jpg"))[::40]
    ]
    fast, exact = (
        np.array(
            [each.middle for each in choose_embedder(device="cpu", exact=exact).outputs(photos)],
            "f",
        )
        for exact in (False, True)
    )
    assert np.corrcoef((fast - fast.mean(0)).ravel(), (exact - exact.mean(0)).ravel())[0, 1] > 0.98
