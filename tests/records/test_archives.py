"""Zips and workbooks, as phones export them."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.records import archives, parse_record
from castle_sim.units import G
from tests.motion.samples import MOTION, TIMES, X, assert_holds, at2, named_csv, read, table
from tests.records.test_phones import ELSE, UP, WITH_GRAVITY, phyphox, seen_by


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def workbook(sheets, more=""):
    """An XLSX file, from the text of a CSV file for each sheet."""

    def cell(place, value):
        if value[-1:].isdigit():
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'

    def rows(text):
        for number, line in enumerate(text.replace('"', "").splitlines(), 2):
            cells = (cell(f"{chr(66 + i)}{number}", value) for i, value in enumerate(line.split(",")))
            yield f'<row r="{number}">{"".join(cells)}</row>'

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" sheetId="{i}" r:id="s{i}"/>' for i, name in enumerate(sheets, 1))
    link = '<Relationship Id="{}" Type="' + kind + '/{}" Target="{}"/>'
    links = "".join(
        link.format(f"s{i + 1}", "worksheet", f"worksheets/s{i + 1}.xml") for i in range(len(sheets))
    )
    root = link.format("w", "officeDocument", "xl/workbook.xml")
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for i, text in enumerate(sheets.values(), 1):
        parts[f"xl/worksheets/s{i}.xml"] = (
            f"<worksheet><sheetData>{''.join(rows(text))}{more}</sheetData></worksheet>"
        )
    return zipped(parts)


def logged(values):
    return table("time,seconds_elapsed,z,y,x", 1.7e18 + TIMES * 1e9, TIMES, values[:, ::-1] * G)


def metadata(platform, standardised="false"):
    return f"version,device name,platform,standardisation\n3,Phone,{platform},{standardised}"


GRAVITY = np.tile(UP, (len(TIMES), 1))
DEVICE = "property,value\nversion,1.1.16\n"


def test_a_phyphox_zip():
    content = zipped(
        {"Raw Data.csv": phyphox("Acceleration", TIMES, WITH_GRAVITY), "meta/device.csv": DEVICE}
    )
    record = read(content, name="walk.zip")
    assert_holds(record)
    assert record.names == ("walk.zip",)


def test_a_phyphox_workbook_of_several_sensors():
    sheets = {
        "Gyroscope": table("Time (s),Gyroscope x (rad/s)", TIMES[:9], X[:9]),
        "Linear Acceleration": phyphox("Linear Acceleration", TIMES[:9], ELSE[:9]),
        "Accelerometer": phyphox("Acceleration", TIMES, seen_by((30, 0, 0), WITH_GRAVITY)),
        "Metadata Device": DEVICE,
    }
    assert_holds(read(workbook(sheets)))


def test_a_fault_in_a_workbook_names_its_sheet_and_row():
    lines = named_csv().splitlines()[:60]
    lines[48] = "0.47,lost,0,0"
    with pytest.raises(InputError, match=r"r\.xlsx/Run, line 50: 'lost' is not a number"):
        read(workbook({"Empty": "", "Run": "\n".join(lines)}), name="r.xlsx")


def test_a_zip_of_components_with_other_files():
    members = {
        f"q/{name}.AT2": at2(values, name) for name, values in zip(("90", "180", "UP"), MOTION.T, strict=True)
    }
    members |= {
        "q/90.VT2": at2(quantity="VELOCITY TIME SERIES"),
        "README": "Hello",
        "__MACOSX/q/._90.AT2": b"\0\5",
    }
    assert_holds(read(zipped(members)))
    with pytest.raises(InputError, match=r"more than one record.*'again\.AT2'"):
        read(zipped(members | {"again.AT2": at2()}))
    with pytest.raises(InputError, match=r"q/180\.AT2, line \d+: the file is cut short"):
        read(zipped(members | {"q/180.AT2": at2()[:900]}))
    with pytest.raises(InputError, match="Unpack it"):
        read(zipped({"a.txt": "Hello", "b.zip": zipped(members)}))
    with pytest.raises(InputError, match="found no accelerations"):
        read(zipped({"a.txt": "Hello", "b.txt": "Goodbye"}))


@pytest.mark.parametrize(
    ("sign", "phone", "facts"),
    [
        (1, (20, 0, 0), None),
        (-1, (20, 0, 0), None),
        (-1, (160, 0, 0), metadata("ios")),
        (1, (160, 0, 0), metadata("ios", "true")),
        (1, (160, 0, 0), metadata("android")),
    ],
    ids=range(5),
)
def test_sensor_logger_with_gravity_in_its_own_file(sign, phone, facts):
    files = {"Gravity.csv": GRAVITY, "Accelerometer.csv": MOTION}
    files = {name: logged(sign * seen_by(phone, values)) for name, values in files.items()}
    files |= {"Metadata.csv": facts} if facts else {}
    assert_holds(parse_record([(name, text.encode()) for name, text in files.items()]))
    assert_holds(read(zipped(files | {"Gyroscope.csv": logged(ELSE), "Annotation.csv": ""})))


def test_sensor_logger_on_android_has_the_total():
    files = {"Accelerometer.csv": ELSE, "Gravity.csv": GRAVITY, "TotalAcceleration.csv": WITH_GRAVITY}
    assert_holds(read(zipped({name: logged(values) for name, values in files.items()})))
    assert_holds(parse_record([(name, logged(files[name]).encode()) for name in list(files)[1:]]))


def test_an_iphones_raw_file_is_in_g_and_reversed():
    assert_holds(read(logged(-WITH_GRAVITY / G), name="AccelerometerUncalibrated.csv"))


def test_gravity_alone_or_of_another_recording_is_refused():
    with pytest.raises(InputError, match=r"Accelerometer\.csv together with Gravity\.csv"):
        read(logged(GRAVITY), name="Gravity.csv")
    short = "\n".join(logged(GRAVITY).splitlines()[:100])
    with pytest.raises(InputError, match="of one recording"):
        parse_record([("Accelerometer.csv", logged(MOTION).encode()), ("Gravity.csv", short.encode())])


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: zipped({"a.csv": text}),
        lambda text: workbook({"a": text}),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_archives_are_limited_by_their_unpacked_size_and_refused_when_cut(pack, monkeypatch):
    content = pack(table("time,acc (g)", TIMES, X * 0))
    with pytest.raises(InputError, match="cut short"):
        read(content[:-30])
    monkeypatch.setattr(archives, "MAX_RECORD_BYTES", len(content) + 1000)
    with pytest.raises(InputError, match="once unpacked"):
        read(content)


def test_a_stray_cell_far_away_does_not_fill_the_memory():
    with pytest.raises(InputError, match="spans 1,048,576 rows and 16,384 columns"):
        read(workbook({"a": "t,x"}, more='<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'))


@pytest.mark.parametrize("name", ["x (g)", "acc (g)"])
def test_two_runs_are_not_played_as_two_components(name):
    runs = {f"Run {n}": table(f"time (s),{name}", TIMES, n * X) for n in (1, 2)}
    for content in (workbook(runs), zipped(runs)):
        with pytest.raises(InputError, match=r"more than one record.*'sheet=Run 1'"):
            read(content)
        assert_holds(read(content, columns="sheet=Run 2"), 2 * X)
        with pytest.raises(InputError, match="no sheet 'Run 3'"):
            read(content, columns="sheet=Run 3")


def test_sheets_are_components_if_their_names_or_their_columns_say_so():
    x, y, z = MOTION.T
    by_sheet = {"UD": z, "NS": x, "EW": y}
    assert_holds(read(workbook({name: table("time,acc (g)", TIMES, v) for name, v in by_sheet.items()})))
    assert_holds(
        read(workbook({f"S{name}": table(f"time,{name} (g)", TIMES, v) for name, v in by_sheet.items()}))
    )


@pytest.mark.parametrize(
    "beside",
    [
        {0: ",,Peak", 1: ",,0.3"},
        {0: ",Peak", 1: ",0.3"},
        {0: ",,Peak x (g),0.3"},
        {1: ",Peak,0.3", 2: ",Least,-0.3", 50: ",,,7"},
        {0: ",Remarks"},
        {401: ",,,Peak,0.3"},
    ],
    ids=str,
)
@pytest.mark.parametrize("save", [str, lambda text: workbook({"Sheet": text})], ids=["csv", "xlsx"])
def test_cells_beside_a_table_are_no_part_of_it(beside, save):
    lines = table("time (s),x (g)", TIMES, X).split("\n")
    content = save("\n".join(line + beside.get(row, "") for row, line in enumerate(lines)))
    assert_holds(read(content), X)
    with pytest.raises(InputError, match="its header says g"):
        read(content, unit="gal")
