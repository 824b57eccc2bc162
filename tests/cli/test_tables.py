from crownhead.cli.tables import format_table, print_table


def test_table_aligns_columns():
    table = format_table([("Ann", 5), ("Robert", 120)], ("name", "games"), right_aligned={1})
    assert table.splitlines() == ["name    games", "Ann         5", "Robert    120"]


def test_table_keeps_markup_and_long_cells_as_text():
    long_name = "x" * 500
    assert format_table([("[bold]Ann\x1b", long_name)]).split() == ["[bold]Ann", long_name]


def test_empty_table_prints_nothing(capsys):
    print_table([])
    assert not capsys.readouterr().out
