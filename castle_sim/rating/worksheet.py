"""A rating as a class's worksheet: what to build and do, room to predict and record, and the answers."""

from collections.abc import Iterator, Sequence

from castle_sim.rating import wording
from castle_sim.rating.evidence import Evidence
from castle_sim.rating.pictures import portrait, weak_sides
from castle_sim.rating.report import figures
from castle_sim.rating.results import Rating
from castle_sim.rating.wording import TRAY_MM, label, middle, pace, span
from castle_sim.report.diagram import CREAM, FAINT, GREY, INK, Bitmap, Diagram, Lettering
from castle_sim.report.document import (
    BLANK,
    Block,
    Chapter,
    DataTable,
    Facts,
    Gallery,
    Graphic,
    Paragraph,
    Report,
    Statistic,
    TableCell,
    aside,
    listed,
    one_line,
    warnings,
)
from castle_sim.report.typesetting import WIDTH
from castle_sim.stats.intervals import Range

NAMES, ROW, HEAD = 50.0, 8.0, 6.0  # Millimetres, in a table for pupils to fill in.
TRIES = ("My guess", "Try 1", "Try 2", "Try 3")


def worksheet_report(rating: Rating) -> Report:
    castles = [castle.evidence for castle in rating.castles]
    are_many = len(castles) > 1
    need = (
        f"You need cards, a tray about {TRAY_MM // 10} cm long, a ruler, a protractor, coins, "
        "kitchen scales and a fan. Before each test, write down your guess. "
        "Then try it three times, building afresh each time. If only the very top falls off, go on."
    )
    blocks: list[Block] = [_lines(1, "Name", "Date"), Paragraph(need)]
    steps = {
        "Look at the castles" if are_many else "Look at the castle": list(_castles(castles)),
        **dict(_tests(castles)),
        "Think about it": list(_questions(are_many)),
    }
    for step, (title, own) in enumerate(steps.items(), 1):
        # A step is kept on one page, and many castles would leave the first page empty.
        together = 2 if step == 1 else len(own)
        blocks += [Chapter(title, own[:together], step=step), *own[together:]]
    blocks.append(Chapter("Answers", list(_answers(rating)), "What the simulator expects", starts_page=True))
    blocks += [Chapter(label(one.name), [Facts.of(wording.card(one))]) for one in castles]
    return Report(rating.title, blocks, footer=rating.title)


def _castles(castles: Sequence[Evidence]) -> Iterator[Block]:
    yield Paragraph(
        "The small pictures show the lowest level from above. The arrows show its weakest direction."
    )
    for found in castles:
        own, side = portrait(found), 42.0
        assert not isinstance(own.picture, Diagram)
        small = Diagram(side + 4, side, [Bitmap(0, 0, side, side, own.picture)])
        yield Gallery([own._replace(picture=small), *(one._replace(title=" ") for one in weak_sides(found))])


def _tests(castles: Sequence[Evidence]) -> Iterator[tuple[str, list[Block]]]:
    ridged = [label(one.name) for one in castles if wording.has_ridge_on_top(one)]
    coins = "Add coins to the top, one at a time, until it gives way. Then weigh the coins."
    scales = "build it on the scales, set them to zero, "
    scales += "and press slowly on the ridge with a pencil until it gives way."
    hertz = castles[0].protocols.shake.hertz
    if len(ridged) == len(castles):
        coins = f"Coins will not stay on a ridge. So {scales}"
    elif ridged:
        coins += f" They will not stay on {listed(ridged, 'or')}, so {scales}"
    tests = {
        "Build it": ("Build it on the tray. Count the tries that it takes until it stands.", "Tries needed"),
        "Tilt it": (
            "Lift one end of the tray very slowly. Measure the slope when the castle falls.",
            "Degrees",
        ),
        "Shake it": (
            f"Lay the ruler beside the tray. Slide the tray to and fro, {pace(hertz)}, a little farther "
            "each time. How far does it go each way from the middle when the castle falls?",
            "Millimetres each way",
        ),
        "Blow on it": (
            "Start with the fan far away, and bring it slowly closer. How far away is it when the castle "
            "falls? The nearer it gets, the stronger the castle.",
            "Centimetres",
        ),
        "Load it": (coins, "Grams"),
        "Carry it": (
            "Lift the tray, walk a metre round a corner, and set it down. Do it carefully, then normally, "
            "then in a hurry. Write down the roughest walk that it survives.",
            "None, careful, normal or hurried",
        ),
    }
    for title, (what_to_do, unit) in tests.items():
        yield title, [Paragraph(what_to_do), _grid(unit, [label(one.name) for one in castles])]


def _questions(are_many: bool) -> Iterator[Block]:
    questions = [
        *["Which castle did best? Was it the same one in every test?"] * are_many,
        "Watch a castle fall in the shake. Which card moves first, and why?",
        "Your three tries were not the same. Why not?",
        "Change one thing to make a castle stronger. What did you change, and did it work?",
    ]
    for question in questions:
        yield from (Paragraph(question), _lines(2))


def _answers(rating: Rating) -> Iterator[Block]:
    castles, columns = [castle.evidence for castle in rating.castles], figures(rating)
    yield from warnings(rating.notes)
    if castles[1:]:
        rows: list[list[TableCell]] = [
            [label(one.name), *(_range(own.get(one.name)) for own in columns.values())] for one in castles
        ]
        yield DataTable(["Castle", *columns], rows)
        yield Facts.of((wording.TEST_NAMES[key], wording.order(own)) for key, own in rating.standings.items())
    yield Paragraph(
        "No two tries are the same, because no two castles are built quite alike. "
        "Your cards may also be more slippery, or limper, than someone else's. "
        "A fan's distance does not tell its wind's speed, so for the wind compare only the order."
    )
    yield aside(wording.assumptions(castles))


def _range(found: Range | None) -> Statistic:
    return BLANK if found is None else Statistic(middle(found), span(found))


def _grid(unit: str, names: Sequence[str]) -> Gallery:
    diagram, cell = Diagram(WIDTH, HEAD + ROW * len(names) + 0.4), (WIDTH - NAMES - 0.4) / len(TRIES)
    diagram.box(NAMES, HEAD, cell, ROW * len(names), CREAM)
    diagram.marks.append(Lettering(0, HEAD / 2, unit, GREY, anchor="start"))
    for column, heading in enumerate(TRIES):
        diagram.marks.append(Lettering(NAMES + (column + 0.5) * cell, HEAD / 2, heading, INK, is_bold=True))
        for row in range(len(names)):
            diagram.box(NAMES + column * cell, HEAD + row * ROW, cell, ROW, None, GREY, 0.2)
    for row, name in enumerate(names):
        diagram.marks.append(
            Lettering(0, HEAD + (row + 0.5) * ROW, one_line(name, 26), INK, 3.0, anchor="start")
        )
    return Gallery([Graphic(diagram, "A table to fill in")])


def _lines(count: int, *labels: str) -> Gallery:
    """Ruled lines to write on. Labels share the first."""
    diagram = Diagram(WIDTH, ROW * count - 1)
    for row in range(count):
        diagram.line([(0, ROW * (row + 1) - 1.5), (WIDTH, ROW * (row + 1) - 1.5)], FAINT)
    for place, text in enumerate(labels):
        diagram.marks.append(Lettering(0.65 * WIDTH * place, ROW - 4, text, GREY, 3.0, anchor="start"))
    return Gallery([Graphic(diagram, "Lines to write on")])
