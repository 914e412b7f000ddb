import numpy as np
import pillow_heif
import pytest
from PIL import Image

from headwise import UnreadableError
from headwise.media.photos import read_photo, to_pixels
from headwise.media.sources import list_sources

STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.transpose(1, 0, 2),
    6: lambda a: np.rot90(a),
    7: lambda a: a[::-1, ::-1].transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


def alike(a, b):
    return a.shape == b.shape and np.abs(a.astype(int) - b).mean() < 6


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation(quadrants, tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"photo{suffix}"
    exif[0x0112] = orientation
    Image.fromarray(STORED[orientation](quadrants)).save(path, exif=exif)
    assert alike(read_photo(path), quadrants)
    with Image.open(path) as picture:
        assert alike(to_pixels(picture), quadrants)


@pytest.mark.parametrize(
    ("mode", "name"),
    [("P", "a.png"), ("RGBA", "a.png"), ("CMYK", "a.jpg"), ("RGB", "é b.JPG"), ("RGB", "a.avif")],
)
def test_colour_modes(quadrants, tmp_path, mode, name):
    Image.fromarray(quadrants).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    assert alike(read_photo(tmp_path / name), quadrants)


def test_heic(quadrants, tmp_path):
    pillow_heif.from_pillow(Image.fromarray(quadrants)).save(tmp_path / "a.HEIC", quality=90)
    assert alike(read_photo(tmp_path / "a.HEIC"), quadrants)


@pytest.mark.parametrize(("kind", "gain"), [(np.uint8, 1), (np.uint16, 257), (np.float32, 1 / 255)])
def test_greys_of_any_depth(quadrants, tmp_path, kind, gain):
    grey = quadrants[..., 1]
    Image.fromarray((grey.astype(float) * gain).astype(kind)).save(tmp_path / "a.tif")
    assert np.array_equal(read_photo(tmp_path / "a.tif"), np.dstack([grey] * 3))


def test_what_is_transparent_is_not_seen():
    assert (to_pixels(Image.new("RGBA", (4, 4), (9, 9, 9, 0))) == 255).all()


def test_unreadable_files_name_the_cause(hall, tmp_path):
    Image.fromarray(hall).save(tmp_path / "whole.jpg")
    half = (tmp_path / "whole.jpg").read_bytes()[:5000]
    for content, cause in ((b"", "empty"), (b"words", "known format"), (half, "truncated")):
        (tmp_path / "bad.jpg").write_bytes(content)
        with pytest.raises(UnreadableError, match=f"bad.jpg: .*{cause}"):
            read_photo(tmp_path / "bad.jpg")
    with pytest.raises(FileNotFoundError, match="gone.jpg: no such file"):
        read_photo(tmp_path / "gone.jpg")


def test_a_folder_gives_its_media_once_and_in_order(tmp_path):
    for name in ("b.JPG", "a.mp4", "notes.txt", "._b.JPG", "sub/c.png", ".cache/d.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = list_sources([tmp_path, tmp_path / "b.JPG"])
    assert found == [tmp_path / name for name in ("a.mp4", "b.JPG", "sub/c.png")]
