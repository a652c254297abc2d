from datetime import datetime

import openpyxl
import pytest
from openpyxl.styles import Font

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.workbooks import format_cell
from hybridvec_nb.model.matching_input import read_queries
from hybridvec_nb.sources.benchmarks import read_pairs


def create_workbook(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return workbook


def save_workbook(workbook, directory):
    workbook.save(directory / "w.xlsx")
    return directory / "w.xlsx"


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (42, "00000", "00042"),
        (250.1, "0.00", "250.10"),
        (0.25, "0%", "25%"),
        (7, '"AC-"000', "AC-007"),
        (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
        (46085, "dd.mm.yyyy", "04.03.2026"),
        (46085, "mm-dd-yy", "2026-03-04"),
        (46085.5, "d-mmm-yy h:mm", "4-Mar-26 12:00"),
        (4006381333931, "General", "4006381333931"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        (1e300, "yyyy", "1e+300"),
        ("secret", ";;;", ""),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_cell_is_formatted_as_displayed(value, code, expected):
    assert format_cell(value, code) == expected


def test_queries_keep_displayed_cells_and_skip_hidden_ones(tmp_path, heard):
    header = ["No", "Pay", "Opened", "text", "Total"]
    rows = [[42, 900, datetime(2026, 3, 4), "leak", "#N/A"], [43, 800, None, "private", 1]]
    workbook = create_workbook(
        Open=[header, *rows, [44, 700, None, "#REF!", 0.25]],
        Lookup=[["A", "x", "y", "Open", 1]],
        Other=[["text", "status"], ["closed", 1]],
        More=[["No", "Opened", "text", "Total"], [45, None, "rope", 2]],
        Private=[header, [1, 2, None, "salary", 3]],
    )
    sheet = workbook["Open"]
    sheet["A2"].number_format = "00000"
    sheet["C2"].number_format = "yyyy-mm-dd"
    sheet["E4"].number_format = "0%"
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions["B"].hidden = True
    workbook["Private"].sheet_state = "veryHidden"
    table, texts = read_queries(save_workbook(workbook, tmp_path))
    assert texts.tolist() == ["leak", "", "rope"]
    assert table.to_numpy().tolist() == [
        ["00042", "2026-03-04", "leak", "#N/A"],
        ["44", "", "#REF!", "25%"],
        ["45", "", "rope", "2"],
    ]
    for count in ("hidden sheets", "hidden rows", "hidden columns", "'Lookup'", "#N/A"):
        assert f"{count}: 1" in heard[0]


def test_errors_are_empty_and_continue_no_entry(tmp_path, heard):
    rows = [["term", "definition"], ["jib", "a sail"], ["#REF!", "a fin"], ["boom", "#N/A"]]
    path = save_workbook(create_workbook(Terms=[*rows, ["yard", "=B2"]]), tmp_path)
    glossary = sources.read_glossary(path)[["word", "definition"]]
    assert glossary.to_numpy().tolist() == [["jib", "a sail"], ["boom", ""], ["yard", ""]]
    assert "#N/A: 2" in heard[0] and "no result: 1" in heard[0]


def test_hidden_sheet_is_read_only_by_name(tmp_path):
    workbook = create_workbook(New=[["term"], ["jib"]], Old=[["term"], ["rag"]])
    workbook["Old"].sheet_state = "hidden"
    path = save_workbook(workbook, tmp_path)
    assert sources.read_terms(path)["word"].tolist() == ["jib"]
    assert sources.read_terms(path, sheet="old")["word"].tolist() == ["rag"]


def test_definition_below_a_hidden_term_is_refused(tmp_path):
    rows = [["term", "definition"], ["jib", "a sail"], ["keel", "a fin"], [None, "a barge"]]
    workbook = create_workbook(Terms=rows)
    workbook["Terms"].row_dimensions[3].hidden = True
    with pytest.raises(InputError, match="line 4.*hidden row"):
        sources.read_glossary(save_workbook(workbook, tmp_path))


def test_weights_and_ratings_keep_their_full_value(tmp_path):
    values = [0.125, 0.375, 1234.5]
    workbook = create_workbook(Pairs=zip([7, 8, 9], "abc", values, strict=True))
    for node, _, weight in workbook["Pairs"].iter_rows():
        node.number_format, weight.number_format = "000", "0%"
    path = save_workbook(workbook, tmp_path)
    edges = sources.read_edges(path).to_frame()
    assert sorted(edges["weight"]) == values
    assert sorted(edges.iloc[:, 0]) == ["007", "008", "009"]
    assert read_pairs(path)["rating"].tolist() == values


def test_far_cells_allocate_nothing(tmp_path):
    workbook = create_workbook(Terms=[["term", "definition"], ["jib", "a sail"]])
    sheet = workbook["Terms"]
    sheet["XFD1048576"].font = Font(bold=True)
    sheet["XFC1048575"] = "a stray note"
    sheet["A1000000"], sheet["B1000000"] = "keel", "a fin"
    sheet.merged_cells.add("C5:XFB1048576")
    glossary = sources.read_glossary(save_workbook(workbook, tmp_path))
    assert glossary["word"].tolist() == ["jib", "keel"]


def test_lookup_sheet_is_not_read_in_place_of_a_wider_sheet_of_queries(tmp_path):
    workbook = create_workbook(
        Tickets=[["No", "Subject"], [1, "torn sail"]], Lists=[["Category"], ["rigging"]]
    )
    path = save_workbook(workbook, tmp_path)
    with pytest.raises(InputError, match="which sheet.*--column.*--sheet"):
        read_queries(path)
    assert read_queries(path, "Subject")[1].tolist() == ["torn sail"]
    assert read_queries(path, sheet="Lists")[1].tolist() == ["rigging"]
