import pytest

from headwise.errors import InputError
from headwise.media.box_files import BoxFile


def boxes_from(tmp_path, text, kind=None):
    (tmp_path / "boxes.csv").write_text(text, encoding="utf-8", newline="")
    return BoxFile(tmp_path / "boxes.csv", kind)


@pytest.mark.parametrize(
    "text",
    [
        "source,x1,y1,x2,y2\né.jpg,1.5,2,30,40\n",
        "\ufeffsource,x1,y1,x2,y2\r\né.jpg,1.5,2,30,40\r\n",
        "Source;X1;Y1;X2;Y2\né.jpg;1,5;2;30;40",
        "source\tx1\ty1\tx2\ty2\né.jpg\t1.5\t2\t30\t40",
        "My boxes,,,,\n\ny2, x2, y1, x1, source ,\n,,,,\n40, 30, 2, 1.5, ./é.jpg ,\n\n",
        'source,x1,y1,x2,y2,note\n"é.jpg","1,5",2,30,40,"a, b"\né.jpg,,,,,none here\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert boxes_from(tmp_path, text).of(tmp_path / "é.jpg") == {0: [[1.5, 2, 30, 40]]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.jpg,1,2,x,4,", "line 2: x2 is 'x'; expected a number"),
        ("a.jpg,1,2,,4,", "line 2: x2 is ''"),
        ('a.jpg,1,2,"1,234",4,', "could mean 1234 or 1.234"),
        ("a.jpg,5,2,3,4,", "line 2: the box is .* expected x1 < x2"),
        ("a.jpg,1,5,2,5,30,40", "line 2: 7 cells under 6"),
        ("a.mp4,1,2,3,4,", "line 2: a box in a video needs a frame"),
        ("a.mp4,1,2,3,4,1.5", "whole number"),
        (",1,2,3,4,", "source is empty"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        boxes_from(tmp_path, f"source,x1,y1,x2,y2,frame\n{line}\n")


def test_missing_columns_are_named(tmp_path):
    with pytest.raises(InputError, match="no line names the columns source, x1"):
        boxes_from(tmp_path, "file,left,top,width,height\n")


def test_the_box_kind_column_is_obeyed(tmp_path):
    text = "source,x1,y1,x2,y2,box_kind\na.jpg,1,2,3,4,Face\n"
    assert boxes_from(tmp_path, text).kind == "face"
    with pytest.raises(InputError, match="box_kind is 'face'; expected head"):
        boxes_from(tmp_path, text, "head")
