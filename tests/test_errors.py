"""Messages read as sentences, whatever a table is called."""

import pytest

import amlstats as aml


def test_a_table_with_no_file_has_a_capital_only_where_it_opens_the_message(write):
    with pytest.raises(aml.InputError, match=r"^No case of the data has"):
        aml.evaluate({"label": [None, None], "predicted": [1, 0]}, unlabelled="drop")
    with pytest.raises(aml.InputError, match=r"^The data has no column 'gold'"):
        aml.evaluate({"label": [1, 0], "predicted": [1, 0]}, label="gold")
    with pytest.raises(aml.InputError, match=r"^cases\.csv has no column 'gold'"):
        aml.evaluate(write("label,predicted\n1,1\n"), label="gold")
