from tests.support.command_reference import PAGE, reference


def test_the_command_reference_is_up_to_date():
    remedy = "Run: python -m tests.support.command_reference"
    assert PAGE.read_text(encoding="utf-8") == reference(), remedy
