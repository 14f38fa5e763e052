"""Whether a state could have come about in play: every card is somewhere, and someone can move."""

from collections import Counter

from castle_sim.cards.stock import Kind
from castle_sim.games.referee.piles import FOUR
from castle_sim.games.state import GameState, heki_values


def discrepancy(state: GameState) -> str | None:
    """The first thing that does not add up; None if all does."""
    variant, sides = state.variant, state.variant.players.sides(len(state.players))
    is_pulling = variant.mechanism == "pulling"
    if len(state.sides) != sides or len(state.castles) != (1 if is_pulling else sides):
        return "the numbers of players, sides and castles do not agree."
    if state.seat >= len(state.players):
        return f"it is the turn of seat {state.seat}, and there is no such seat."
    if any(turn.seat >= len(state.players) for turn in state.history):
        return "a move was made from a seat that there is not."
    cards = _heap_discrepancy(state) if is_pulling else _kit_discrepancy(state)
    return cards or (None if state.ended_by or _can_go_on(state) else "play is over, but has no ending.")


def _kit_discrepancy(state: GameState) -> str | None:
    has_piles = state.variant.mechanism == "piles"
    if state.absent or any(card.loose for castle in state.castles for card in castle.cards):
        return f"{state.variant.name} has no heap."
    shared = Counter(state.piles)
    for number, (side, castle) in enumerate(zip(state.sides, state.castles, strict=True)):
        built = Counter(castle.kit)
        shared.update(side.hand)
        if has_piles:
            shared.update(heki_values(castle.cards))
            built[Kind.HEKI] = 0
        if built + Counter(side.kit) != Counter(state.dealt(number)):
            return f"the kit and the castle of {state.side_name(number)} are not the cards that were dealt."
    if shared != Counter(state.variant.heki_by_value if has_piles else {}):
        return "the Heki in the piles, hands and castles are not those of the deck."
    return None


def _heap_discrepancy(state: GameState) -> str | None:
    cards, karigoya = state.castle.cards, state.variant.karigoya - state.to_stand
    deck = Counter({**state.variant.heki_by_value, FOUR: 0})
    heap = deck.total()
    floors = [card.id for card in cards if card.kind is Kind.SMALL_YANEGAE]
    tents = [card.id for card in cards[heap:] if card.kind is Kind.HEKI]
    is_standing_them = state.variant.house_rules.players_stand_karigoya and not state.absent
    if (
        [card.loose for card in cards] != [True] * heap + [False] * 3 * karigoya
        or len(tents) != 2 * karigoya
        or state.to_stand < 0
        or (state.to_stand and not is_standing_them)
    ):
        return f"the table does not hold a heap of {heap} Heki and {state.variant.karigoya} Karigoya."
    if heki_values(cards[:heap]) != deck or not state.absent <= set(range(len(cards))):
        return "the Heki of the heap are not those of the deck."
    held, gone = Counter(value for side in state.sides for value in side.hand), deck - heki_values(state.heap)
    if held - gone or (gone - held and state.variant.house_rules.toppling_card_stays):
        return "the Heki that the players hold are not those that have left the heap."
    toppled = [number for number in range(karigoya) if floors[number] in state.absent]
    walls = {tents[2 * number + wall] for number in toppled for wall in range(2)}
    collapses = sum(side.collapses for side in state.sides)
    if walls != state.absent.intersection(tents) or len(toppled) != collapses:
        return "the Karigoya that have left the table are not those that were toppled."
    return None


def _can_go_on(state: GameState) -> bool:
    if state.variant.mechanism == "pulling":
        return bool(state.heap and (state.karigoya or state.to_stand))
    if state.variant.mechanism == "piles":
        return state.piles[FOUR] > 0
    is_ready_to_shake = not state.side.is_out and not any(side.is_building for side in state.sides)
    return state.side.is_building or (
        state.variant.end == "shake" and is_ready_to_shake and bool(state.castle.levels)
    )
