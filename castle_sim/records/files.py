"""From files to readings: which reader takes which file."""

from dataclasses import replace
from pathlib import PurePath

from castle_sim.errors import InputError
from castle_sim.motion.record import AXES
from castle_sim.records.archives import unpacked
from castle_sim.records.channels import is_vertical
from castle_sim.records.formats import read_known_format, refuse_unread_format
from castle_sim.records.formats.traces import align, read_binary_traces
from castle_sim.records.picks import HOW_TO_CHOOSE, SHEET, indices_of, listing, picked_channels
from castle_sim.records.reading import File, Pick, Reading, ReadOptions
from castle_sim.records.tables import sensor_logger
from castle_sim.records.tables.labels import direction_in
from castle_sim.records.tables.plain import read_plain
from castle_sim.records.text import ARCHIVES, NoAcceleration, Text, check_size, quoted


def read_files(files: list[File], options: ReadOptions) -> list[Reading]:
    """The chosen channels of some files, each unpacked if need be and given to the reader that takes it."""
    sheet = next((pick for pick in options.columns if pick.role == SHEET), None)
    options = replace(options, columns=tuple(pick for pick in options.columns if pick is not sheet))
    main, companions = sensor_logger.split_companions(files)
    by_file = []
    for file in main:
        check_size(*file)
        if (members := unpacked(*file)) is not None:
            by_file.append(_read_archive(file[0], members, options, sheet))
        elif sheet:
            raise InputError(f"{file[0]}: it has no sheets. Leave {SHEET} out of --columns (columns).")
        else:
            by_file.append(_read(file, companions, options))
    readings = _picked(by_file, options.columns)
    align(readings)
    return readings


def _picked(by_file: list[list[Reading]], picks: tuple[Pick, ...]) -> list[Reading]:
    """The picks choose within each file, or among files that hold one channel each."""
    if all(len(found) == len(found[0].channels) == 1 and not found[0].is_table for found in by_file):
        by_file = [[found[0] for found in by_file]]
    return [r for found in by_file for r in (found if found[0].is_table else picked_channels(found, picks))]


def _read_archive(name: str, members: list[File], options: ReadOptions, sheet: Pick | None) -> list[Reading]:
    """Members that hold no acceleration are passed over. A fault in any other refuses them all."""
    passed_over: dict[str, NoAcceleration] = {}
    main, companions = sensor_logger.split_companions(members)
    titles = [member.removeprefix(f"{name}/") for member, _ in main]
    if sheet:
        main = [main[indices_of([sheet], titles, name, "sheet")[0]]]
    by_member = []
    for member in main:
        try:
            by_member.append(_read(member, companions, options))
        except NoAcceleration as error:
            passed_over[PurePath(member[0]).name] = error
    if not by_member and len(passed_over) == 1:
        raise passed_over.popitem()[1]
    if not by_member:
        nested = any(content.startswith(ARCHIVES) for _, content in main)
        cause = (
            "an archive inside another is not read. Unpack it" if nested else "found no accelerations in it"
        )
        raise InputError(f"{name}: {cause}. It holds {listing(list(passed_over))}.")
    readings = [reading for found in by_member for reading in found]
    are_picked_later = options.columns and not any(reading.is_table for reading in readings)
    if len(by_member) > 1 and not are_picked_later and not _join_components(readings):
        holders = list(dict.fromkeys(reading.name.removeprefix(f"{name}/") for reading in readings))
        raise InputError(
            f"{name}: it holds more than one record: {listing(holders)}. {HOW_TO_CHOOSE} the sheet or file, "
            f"as in {quoted(f'{SHEET}={holders[0]}')}. If they are components of one, name them x, y and z."
        )
    for reading in readings if passed_over else ():
        reading.notes.append(f"Found no acceleration in {listing(list(passed_over))}.")
    return readings


def _join_components(readings: list[Reading]) -> bool:
    """Whether each channel has a direction of its own. A table may get it from its sheet's or file's name."""
    directions = []
    for reading in readings:
        word = direction_in(PurePath(reading.name).name)
        if word and reading.is_table and len(reading.channels) == 1:
            reading.channels = [replace(reading.channels[0], label=word, vertical=bool(is_vertical(word)))]
        directions += ["" if reading.is_table and c.vertical is None else c.label for c in reading.channels]
    return len(set(directions) - {""}) == len(directions) <= len(AXES)


def _read(file: File, companions: dict[str, File], options: ReadOptions) -> list[Reading]:
    if traces := read_binary_traces(*file):
        return traces
    refuse_unread_format(*file)
    text = Text.of(*file)
    if readings := read_known_format(text):
        return readings
    reading = read_plain(text, options)
    sensor_logger.complete(reading, companions)
    return [reading]
