from tiles import output_of, tile_command


def test_a_users_modules_neither_hide_the_librarys_private_ones_nor_are_hidden(tmp_path):
    for name in "_support", "_types", "_ipupyc":
        (tmp_path / f"{name}.py").write_text(f"owner = 'user {name}'\n")
    program = tmp_path / "program.py"
    program.write_text(
        "import _support, _types\n"
        "match [1]:\n"
        "    case [int(one)]: print(one, list[int], _support.owner, _types.owner)\n"
    )
    assert output_of(tile_command(), program) == "1 list[int] user _support user _types\n"
