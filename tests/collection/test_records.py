"""Records are immutable unless corrected, and the explorer counts each once."""

import collections
import io
import math

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from crownhead import Board
from crownhead.collection import Collection, autosave, game_store, notes
from crownhead.collection.database import open_transaction
from crownhead.pdn import parse_games

PLAYED = '[Black "Ann"] [White "Bob"] [Date "2026.03.01"] [Site "Leeds"] 1. 11-15 23-19 2. 8-11 0-1\n'


def parse_game(text):
    return next(parse_games(text))


def import_text(collection, text, source="club.pdn"):
    return collection.import_games(parse_games(text), source=source)


def save_change(collection, writer, sequence, text, kind="imported", **change_fields):
    change = autosave.Change(
        writer, sequence, kind, game_store.create_validated_entry(parse_game(text)), **change_fields
    )
    with open_transaction(collection.path, write=True) as db:
        return game_store.get_record(db, autosave.apply_change(db, change)[0])


def count_explored_games(collection):
    return collection.explore(Board()).total


@pytest.mark.parametrize(
    ("old", "new"),
    [("8-11", "8-11 22-17"), ("8-11", "9-14 (2. 8-11)"), ("2. 8-11", ""), ("0-1", "1-0"), ("Ann", "Eve")],
)
def test_record_changes_only_with_correct_flag(collection, old, new):
    import_text(collection, PLAYED)
    before, changed = str(collection.game(1)), PLAYED.replace(old, new)
    study = save_change(collection, "a", 1, changed, id=1, revision=1)
    assert (study.id, study.kind, study.study_of, count_explored_games(collection)) == (2, "analysed", 1, 1)
    assert str(collection.game(1)) == before
    assert save_change(collection, "b", 1, changed, id=1, revision=1, correct=True).id == 1
    assert (str(collection.game(1)), count_explored_games(collection)) == (str(parse_game(changed)), 1)
    replaced = [str(collection.game(record.id)) for record in collection.search(deleted=True)]
    assert replaced == [before] * (parse_game(changed).moves != parse_game(PLAYED).moves)


def test_annotations_update_record_and_conflicting_ones_create_study(collection):
    import_text(collection, PLAYED)
    assert (
        save_change(collection, "a", 1, PLAYED.replace("23-19", "23-19! {A} (22-18)"), id=1, revision=1).id
        == 1
    )
    assert (
        save_change(collection, "b", 1, PLAYED.replace("23-19", "23-19 {B}"), id=1, revision=1).study_of == 1
    )
    assert count_explored_games(collection) == 1


def test_stale_automatic_change_is_dropped_and_study_has_no_play_state(collection):
    save_change(collection, "a", 1, "11-15", "played", notes={"play": {}, "clock.a": [], "review": None})
    save_change(collection, "a", 2, "11-15 23-19", "played")
    assert (
        save_change(collection, "b", 1, "11-15 1-0", "played", id=1, revision=1, if_current=True).result
        == "*"
    )
    assert len(collection.search()) == 1
    study = save_change(collection, "b", 2, "11-15 22-18", "played", notes={"play": {}})
    with open_transaction(collection.path) as db:
        assert (study.study_of, notes.read_notes(db, study.id)) == (1, {"review": None})


@pytest.mark.parametrize(
    "other",
    [
        PLAYED.replace("2026.03.01", "2026.01.03"),
        PLAYED.replace("Leeds", "York"),
        '[UTCTime "10:20:00"]' + PLAYED,
    ],
)
def test_games_with_conflicting_tags_are_not_duplicates(collection, other):
    first = '[UTCTime "20:10:00"]' * ("UTCTime" in other) + PLAYED
    assert (import_text(collection, first + other).added, count_explored_games(collection)) == (2, 2)
    again = import_text(collection, other + first)
    assert (again.added, again.ids, again.differences) == (0, (2, 1), ())


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("8-11", "9-14", "game 2 may correct game 1, and both are kept: ply 3 is 9-14, not 8-11"),
        ("Leeds", "York", "game 2 may correct game 1, and both are kept: its Site is 'York', not 'Leeds'"),
        ("0-1", "1-0", "game 2 may correct game 1, and both are kept: the result is 1-0, not 0-1"),
        ("Ann", "Ånn", "the file's copy of game 1 was left out, though its Black is 'Ånn', not 'Ann'"),
    ],
)
def test_reimport_reports_correction(collection, old, new, expected_message):
    import_text(collection, PLAYED)
    assert [*map(str, import_text(collection, PLAYED.replace(old, new)).differences)] == [expected_message]
    assert collection.game(1).tags == parse_game(str(parse_game(PLAYED))).tags


def test_reimport_merges_new_tag_and_ignores_unrelated_games(collection):
    import_text(collection, PLAYED)
    assert import_text(collection, '[BlackElo "1900"]' + PLAYED).duplicates == 1
    assert collection.search("1900")[0].id == 1
    other = import_text(collection, '[Round "2"]' + PLAYED.replace("8-11", "9-14"))
    assert (other.ids, other.differences) == ((2,), ())
    assert [record.id for record in collection.search(source="club.pdn")] == [2, 1]


def test_deleted_reimported_and_restored_game_counts_once(collection):
    import_text(collection, PLAYED)
    collection.delete(1)
    assert import_text(collection, PLAYED).added_ids == (1,)
    collection.restore(1)
    assert (len(collection.search()), count_explored_games(collection)) == (1, 1)


def test_conflicting_annotations_import_as_study(collection):
    import_text(collection, PLAYED.replace("8-11", "8-11 {One}") + PLAYED.replace("8-11", "8-11 {Two}"))
    assert ([record.study_of for record in collection.search()], count_explored_games(collection)) == (
        [1, None],
        1,
    )
    collection.export(exported := io.StringIO())
    assert import_text(collection, exported.getvalue()).added == 0


def test_faulty_game_is_indexed_only_after_correction(collection):
    import_text(collection, PLAYED.replace("8-11", "8-13"))
    (record,) = collection.search()
    assert (record.faulty, count_explored_games(collection)) == (True, 0)
    assert not collection.save(record, parse_game(PLAYED)).faulty
    assert count_explored_games(collection) == 1


def test_search_ignores_accents_and_matches_variant(collection):
    import_text(
        collection, '[Black "Søren Łukasz"] 1. 11-15 * [Black "Li"] [Variant "no-kings"] 1. 11-15 22-18 *'
    )
    matches = [
        [item.id for item in collection.search(words)]
        for words in ("soren lukasz", "English", "no kings", "li")
    ]
    assert matches == [[1], [1], [2], [2]]
    assert collection.search("li")[0].opening is None


def test_notes_are_always_json_encodable(collection):
    save_change(collection, "a", 1, "11-15", notes={"odd": {"\ud800": ["a\udfff", math.inf]}})
    with open_transaction(collection.path) as db:
        assert notes.read_notes(db, 1) == {"odd": {"?": ["a?", None]}}


TEXTS = st.builds(
    "{} 1. 11-15 {} {} {}\n".format,
    st.sampled_from(["", '[Site "A"]', '[Site "B"]']),
    st.sampled_from(["", "", "{One}", "{Two}"]),
    st.sampled_from(["23-19", "23-19", "23-19 8-11", "22-18", "23-14"]),
    st.sampled_from(["1-0", "1-0", "*"]),
)
PICKS = st.integers(0, 20)


@pytest.mark.slow
def test_explorer_counts_every_record_once_with_concurrent_writers(tmp_path_factory):
    class Tabs(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.collection = Collection(tmp_path_factory.mktemp("tabs") / "games")
            self.played = {}  # the expected content of each finished record
            self.tabs, self.changes = {}, 0
            self.import_text(["1. 11-15 23-19 1-0"], "a.pdn")
            for tab in "ab":
                self.open(tab, 0)

        def pick_record(self, number, deleted=False):
            matches = self.collection.search(deleted=deleted)
            return matches[number % len(matches)] if matches else None

        @rule(texts=st.lists(TEXTS, min_size=1, max_size=3), source=st.sampled_from(["a.pdn", "b.pdn"]))
        def import_text(self, texts, source):
            assert len(import_text(self.collection, "".join(texts), source).ids) == len(texts)
            self.check()

        @rule(tab=st.sampled_from("ab"), number=PICKS)
        def open(self, tab, number):
            self.changes += 1
            self.tabs[tab] = f"{tab}{self.changes}", self.pick_record(number)

        @rule(
            tab=st.sampled_from("ab"),
            text=TEXTS.filter(lambda text: "23-14" not in text),
            correct=st.booleans(),
        )
        def edit(self, tab, text, correct):
            (writer, record), self.changes = self.tabs[tab], self.changes + 1
            start = {"id": record.id, "revision": record.revision} if record else {}
            kind = record.kind if record else "played"
            saved = save_change(self.collection, writer, self.changes, text, kind, correct=correct, **start)
            if correct:
                self.played.pop(saved.id, None)
            self.check()

        @rule(number=PICKS, restoring=st.booleans())
        def delete_or_restore(self, number, restoring):
            if record := self.pick_record(number, deleted=restoring):
                (self.collection.restore if restoring else self.collection.delete)(record.id)
            self.check()

        def check(self):
            records = [
                item for item in self.collection.search() if item.kind != "analysed" and not item.faulty
            ]
            games = {record: self.collection.game(record.id) for record in records}
            tallies = collections.defaultdict(collections.Counter)
            for record, stored_record in games.items():
                facts = stored_record.moves, stored_record.result
                assert "Not read" not in str(stored_record)
                if record.kind == "imported" or record.result != "*":
                    assert self.played.setdefault(record.id, facts) == facts
                for other, duplicate in games.items():
                    if (
                        other != record
                        and "imported" in (record.kind, other.kind)
                        and (duplicate.moves, duplicate.result) == facts
                    ):
                        assert {stored_record.tags.get("Site"), duplicate.tags.get("Site")} == {"A", "B"}
                for ply, move in enumerate([*stored_record.moves, None]):
                    tallies[" ".join(map(str, stored_record.moves[:ply]))][move, stored_record.result] += 1
            for line in ("", "11-15", "11-15 23-19", "11-15 22-18", "11-15 23-19 8-11"):
                matches, tally = (
                    self.collection.explore(parse_game(line + " *").final_board() if line else Board()),
                    tallies[line],
                )
                assert matches.total == tally.total()
                assert {item.move: (item.games, item.black_wins) for item in matches.moves} == {
                    move: (tally[move, "1-0"] + tally[move, "*"], tally[move, "1-0"])
                    for move, _ in tally
                    if move
                }

    run_state_machine_as_test(Tabs, settings=settings(max_examples=25, stateful_step_count=20))
