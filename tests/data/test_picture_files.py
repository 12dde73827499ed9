"""Decoding pictures as a viewer shows them, and reading them only from within their store."""

import struct
import zipfile
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures import model_files
from knn_desktop.data.pictures.album import read_album
from knn_desktop.data.pictures.decoding import UnusablePicture, decode, thumbnail_of
from knn_desktop.data.pictures.folder_classes import classes_of
from knn_desktop.data.pictures.simple import describe_simply
from knn_desktop.data.pictures.stores import FolderStore, ZipStore
from tests.platforms import wine_lacks

GREYS = np.random.default_rng(0).integers(0, 256, (12, 20), np.uint8)


def saved(picture, kind="PNG", **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def turned_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(Image.fromarray(np.rot90(GREYS)), exif=exif)


@pytest.mark.parametrize(
    "make",
    [
        turned_by_exif,
        lambda: saved(Image.fromarray(GREYS.astype(np.uint16) * 257)),
        lambda: saved(Image.fromarray(GREYS.astype(np.uint16) * 257), "TIFF"),
        lambda: saved(Image.fromarray(GREYS.astype(np.uint16) * 257), "PPM"),
        lambda: saved(Image.fromarray(np.dstack([0 * GREYS, 255 - GREYS]))),
        lambda: saved(Image.fromarray(GREYS), "GIF"),
        lambda: saved(Image.fromarray(GREYS).convert("CMYK"), "TIFF"),
    ],
    ids=["exif", "16-bit png", "16-bit tiff", "16-bit pgm", "transparent", "palette", "cmyk"],
)
def test_a_picture_looks_the_same_however_it_was_saved(make):
    assert np.array_equal(np.asarray(decode(make())), np.dstack([GREYS] * 3))


@pytest.mark.parametrize("side", [9_000, 12_000, 60_000])
def test_an_oversized_picture_is_refused_by_its_header_alone(side):
    data = bytearray(saved(Image.new("L", (1, 1))))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UnusablePicture, match="limit of 80,000,000 pixels"):
        decode(bytes(data))


def test_a_thumbnail_is_small_and_does_not_say_where_it_was_taken():
    exif = Image.Exif()
    exif[0x010E] = "at the secret lake"
    data = saved(Image.new("RGB", (900, 600)), "JPEG", exif=exif, comment="secret")
    thumbnail = thumbnail_of(decode(data))
    assert decode(thumbnail).size == (128, 85)
    assert b"secret" not in thumbnail


def test_the_simple_description_tells_edges_from_colours():
    ramp = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (64, 1))
    across, down = (describe_simply(Image.fromarray(one).convert("RGB")) for one in (ramp, ramp.T))
    assert np.flatnonzero(across[:192]).tolist() == list(range(0, 192, 12))
    assert np.flatnonzero(down[:192] > 1e-6).tolist() == list(range(3, 192, 12))
    assert np.array_equal(across[192:], down[192:])
    assert across @ across == pytest.approx(2)


def test_what_cannot_be_used_is_listed_with_its_reason(tmp_path):
    good = saved(Image.fromarray(GREYS))
    folder = tmp_path / "pictures"
    folder.mkdir()
    (tmp_path / "private.png").write_bytes(good)
    (folder / "good.PNG").write_bytes(good)
    (folder / "cut.png").write_bytes(good[:100])
    (folder / "._good.png").write_bytes(b"a resource fork")
    store = FolderStore(folder)
    assert sorted(store.names()) == ["cut.png", "good.PNG"]
    reasons = {
        "cut.png": "damaged",
        "../private.png": "outside",
        str(tmp_path / "private.png"): "outside",
        "https://example.invalid/a.png": "never fetched",
        r"\\server.invalid\share\a.png": "never fetched",
        "gone.png": "not found",
    }
    album = read_album(store, ["good.PNG", *reasons], PictureModel.SIMPLE)
    assert list(album.pictures) == ["good.PNG"]
    assert [name for name, word in reasons.items() if word not in album.skipped[name]] == []


@wine_lacks("symbolic links")
def test_links_do_not_lead_out_of_a_folder(tmp_path):
    folder, private = tmp_path / "pictures", tmp_path / "private"
    folder.mkdir()
    private.mkdir()
    (private / "a.png").write_bytes(saved(Image.fromarray(GREYS)))
    (folder / "a.png").symlink_to(private / "a.png")
    (folder / "more").symlink_to(private)
    store = FolderStore(folder)
    album = read_album(store, [*store.names(), "more/a.png"], PictureModel.SIMPLE)
    assert album.skipped == dict.fromkeys(["a.png", "more/a.png"], "lies outside the folder")


def test_a_zip_gives_the_descriptions_of_its_folder(tmp_path):
    data = saved(Image.fromarray(GREYS))
    (tmp_path / "a.png").write_bytes(data)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.png", data)
        archive.writestr("__MACOSX/._a.png", b"a resource fork")
        stores = ZipStore(archive), FolderStore(tmp_path)
        albums = [read_album(one, list(one.names()), PictureModel.SIMPLE) for one in stores]
    assert np.array_equal(*(album.pictures["a.png"].description for album in albums))
    assert not albums[0].skipped


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["pets/cat/1", "pets/dog/2020/1", "pets/1"], ["cat", "dog", ""]),
        (["train/cat/1", "test/dog/1", "test/2"], ["cat", "dog", ""]),
        (["train/1", "bus/1"], ["train", "bus"]),
        (["cat/1", "2"], ["cat", ""]),
        (["holiday/1", "holiday/2"], ["", ""]),
    ],
)
def test_subfolders_are_the_classes(names, classes):
    assert classes_of(names) == classes


def test_a_folder_without_the_pinned_weights_is_refused(tmp_path):
    with pytest.raises(model_files.ModelMissing, match=r"has no model\.safetensors"):
        model_files.photo_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(model_files.ModelMissing, match="is not revision"):
        model_files.photo_model(tmp_path)


def test_the_forward_pass_agrees_with_the_published_implementation():
    if model_files.local_file() is None:
        pytest.skip("The model for photographs has not been downloaded.")
    down, across = np.indices((224, 224))
    pixels = np.dstack([across, down, (across // 16 + down // 16) % 2 * 255]).astype(np.uint8)
    # These come from Dinov2Model in Hugging Face Transformers 5.17, scaled to length 1.
    published = [-0.0499, 0.0441, -0.0067, -0.0587, -0.015, -0.0314, -0.0215, 0.06]
    described = model_files.photo_model().describe(Image.fromarray(pixels))
    assert described[:8] == pytest.approx(published, abs=0.001)
