"""Decide which column of a glossary, a code list or a list of terms has which role."""

import re
from collections.abc import Iterable
from statistics import median

from hybridvec_nb.formats.columns import (
    PROSE_SEPARATOR,
    WHOLE_LINE,
    Columns,
    Layout,
    Role,
    Sheet,
    Wanted,
)
from hybridvec_nb.formats.headings import is_common_heading, is_heading_length, split_heading
from hybridvec_nb.formats.list_cells import split_at_commas

_ACRONYM = "acronym abbreviation acronyms abbreviations abbr abkürzung"
_FULL_NAME = "full_name full_form long_form expansion stands_for"
_TERM = """term word headword lemma terms words preferred_term prefLabel preferred_label term_name
    name label entry concept phrase keyword begriff fachwort wort stichwort bezeichnung terme mot
    libellé término termine termo termin термин 术语 用語"""
_DEFINITION = """definition meaning gloss description definitions meanings glosses explanation def
    desc senses sense text value bedeutung erklärung beschreibung définition definición descripción
    definizione definição definicja определение 定义 定義"""
_NAMED_ROLES = {
    "definition": f"{_DEFINITION} {_FULL_NAME}",
    "synonyms": "synonym aliases alias altLabel altLabels also_known_as aka variants",
    "id": "term_id concept_id identifier code sku uri iri concept_uri código",
    "broader": "parent parents parent_id parent_code broader_term is_a",
    "acronym": _ACRONYM,
    "full name": _FULL_NAME,
}
ROLES = {"term": Role(f"{_TERM} {_FULL_NAME} {_ACRONYM} key", blank=True)} | {
    role: Role(names, optional=True, named_only=True) for role, names in _NAMED_ROLES.items()
}
_DEFINED_ROLES = ROLES | {"definition": Role(_NAMED_ROLES["definition"], blank=True)}
# The last word of a qualified heading, such as `Business Term` or `Account Code`.
_HEAD_NOUNS = {
    "term": ("term", "terms", "name", "label", "title"),
    "definition": ("definition", "description", "desc", "meaning", "explanation"),
    "synonyms": ("synonyms", "aliases"),
    "id": ("code", "id", "identifier", "uri", "number", "no"),
}
_NO_DEFINITION = re.compile(r"example|note|comment|source|evidence|context", re.IGNORECASE)
_COUNT_HEADING = re.compile(r"count$|freq|score|weight|total|year|price|^n$", re.IGNORECASE)
OBSOLETE_HEADING = re.compile(r"(is[ _]?)?(obsolete|deprecated)\??", re.IGNORECASE)
_URI = re.compile(r"<?(\w+://|urn:)\S+")
_IDENTIFIER = re.compile(rf"{_URI.pattern}|[A-Za-z][\w.]*:\d{{3,}}|\d[\d.-]*")
CODE = re.compile(r"[A-Za-z]{0,4}[-_.]?\d[\w.-]*")  # E11.9 may be an id, but B12 a term
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}")
_MAX_TITLE_ROWS = 3
_MIN_DEFINITION_WORDS, _MAX_TERM_WORDS = 4, 12


def _get_rows(sheet: Sheet, start: int = 0) -> dict[int, list[str]]:
    rows = sheet.sample.items()
    return {line: row for line, row in rows if line >= start and not sheet.is_comment(row)}


def _get_column(rows: Iterable[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index]]


def _find_filled_columns(rows: Iterable[list[str]]) -> list[int]:
    return sorted({index for row in rows for index, cell in enumerate(row) if cell})


def _count_median_words(cells: list[str]) -> float:
    return median([len(cell.split()) for cell in cells] or [0])


def _holds_identifiers(cells: list[str]) -> bool:
    """Return whether `cells` are distinct URIs or codes, and not row numbers, ranks or dates."""
    if len(set(cells)) < max(len(cells), 1) or {"0", "1"} & set(cells):
        return False
    if any(_DATE.match(cell) for cell in cells):
        return False
    return all(_IDENTIFIER.fullmatch(cell) or CODE.fullmatch(cell) for cell in cells)


def _is_full_name(heading: str) -> bool:
    return "_".join(split_heading(heading)) in _FULL_NAME.split()


def _split_qualified(heading: str) -> list[str]:
    """Return the words of `heading`, without the language code of `term_en`."""
    words = split_heading(heading) if is_heading_length(heading) else []
    has_language = len(words) > 1 and len(words[-1]) == 2 and words[-1] not in _HEAD_NOUNS["id"]
    return words[:-1] if has_language else words


def _add_qualified_headings(row: list[str], indices: dict[str, int]) -> bool:
    """Add the roles that one qualified heading fits. Return False if several may be the term."""
    words = [_split_qualified(heading) for heading in row]
    candidates = {
        role: [
            index
            for index, heading in enumerate(words)
            if heading and heading[-1] in nouns and heading[0] not in ("parent", "broader")
            if index not in indices.values() and role not in indices
        ]
        for role, nouns in _HEAD_NOUNS.items()
    }
    descriptions = {words[index][0]: index for index in candidates["definition"]}
    if "term" not in indices and not candidates["term"] and {*descriptions} == {"short", "long"}:
        indices |= {"term": descriptions["short"], "definition": descriptions["long"]}
    for role in ("term", "definition", "synonyms"):
        if len(candidates[role]) == 1:
            indices[role] = candidates[role][0]
    # `Owner ID` identifies something else. An entry's id comes first, or is qualified like it.
    qualifiers = [words[indices[role]][:-1] for role in ("term", "definition") if role in indices]
    for index in candidates["id"]:
        is_row_number = words[index] in (["no"], ["number"]) and "term" in indices
        is_first = not any(row[:index])
        if not is_row_number and (is_first or words[index][:-1] in filter(None, qualifiers)):
            indices.setdefault("id", index)
    return len(candidates["term"]) <= 1


class GlossaryColumns(Wanted):
    """The columns of a glossary, in which only the term is required.

    `is_plain_text` says that the extension does not announce a table. `expects_definitions`
    decides the files that could be read either way, such as lines of `butter, salted`.
    """

    def __init__(self, columns: Columns, is_plain_text: bool, expects_definitions: bool) -> None:
        super().__init__(ROLES, columns)
        self.is_plain_text = is_plain_text
        self.expects_definitions = expects_definitions
        self._defined = Wanted(_DEFINED_ROLES, None)

    def _named_in(self, row: list[str]) -> dict[str, int]:
        indices = super()._named_in(row)
        if "term" in self.selected:
            return indices
        is_unambiguous = _add_qualified_headings(row, indices)
        if is_unambiguous and "term" not in indices and "id" in indices:  # a code list
            others = set(_find_filled_columns([row])) - set(indices.values())
            if "definition" in indices:
                indices["term"] = indices.pop("definition")
            elif len(others) == 1 and row[indices["id"]].lower() in self.aliases["id"]:
                indices["term"] = others.pop()
        return indices

    def headings(self, row: list[str]) -> list[str]:
        """In a JSON mapping of terms, `key` or `domain name` alone is a term and no heading."""
        if self.given:
            return super().headings(row)
        indices = self._named_in(row)
        is_header = "term" in indices and indices.keys() & {"definition", "id", "synonyms"}
        return [row[index] for index in indices.values()] if is_header else []

    def _is_list_heading(self, cell: str) -> bool:
        if self.is_plain_text:
            return cell.lower() in ("term", "terms")
        return is_common_heading(cell) or "term" in super()._named_in([cell])

    def header_at(self, sheet: Sheet) -> int | None:
        if self.given:
            return super().header_at(sheet)
        if (line := self._defined.header_at(sheet)) is not None or sheet.separator in (" ", ":"):
            return line
        rows = _get_rows(sheet)
        is_list = len(_find_filled_columns(rows.values())) == 1
        min_cells = 1 if is_list else 2
        lines = [line for line, row in rows.items() if sum(map(bool, row)) >= min_cells]
        lines = lines[: 1 if sheet.first == 0 else _MAX_TITLE_ROWS + 1]
        if is_list:  # titles end at an empty row
            tops = [line for line in lines if line == lines[0] or line - 1 not in rows]
            return next((line for line in tops if self._is_list_heading(rows[line][-1])), None)
        for line in lines:
            if self.headings(rows[line]) and all(map(is_heading_length, rows[line])):
                return line
        return lines[0] if lines and self._has_term_heading(sheet, lines[0]) else None

    def _has_term_heading(self, sheet: Sheet, line: int) -> bool:
        """Return whether the row is a header in which little but the term's heading is known."""
        row = sheet.sample[line]
        if "term" not in (indices := self._named_in(row)) or line == 0:
            return "term" in indices
        heading = row[indices["term"]]
        is_typed_as_heading = " " not in heading or heading.istitle() or heading.isupper()
        is_known = is_typed_as_heading or "term" in super()._named_in(row)
        return is_known and all(map(is_heading_length, row))

    def find_named_sheets(self, sheets: list[Sheet]) -> list[Sheet]:
        """A sheet of bare names or codes beside a full glossary is a lookup table."""
        ranks = {}
        for sheet in sheets:
            if (line := self.header_at(sheet)) is not None:
                indices = self._named_in(sheet.sample[line])
                ranks[sheet] = 2 if "definition" in indices else int("id" in indices)
        return [sheet for sheet, rank in ranks.items() if rank == max(ranks.values())]

    def is_comment(self, sheet: Sheet, row: list[str]) -> bool:
        """`# orders,how many` is an entry. `# revised, see below` is prose, by its space."""
        cells = [cell for cell in row if cell.strip()]
        is_entry = len(cells) > 1 and cells[0].startswith("#") and not cells[1].startswith(" ")
        return sheet.is_comment(row) and not (is_entry and sheet.separator != PROSE_SEPARATOR)

    def filter_separators(self, separators: list[str]) -> list[str]:
        return [WHOLE_LINE, *separators]

    def _separates_columns(self, sheet: Sheet) -> bool:
        """Return whether a file with no known header is a table under this sheet's separator."""
        rows = [row for row in sheet.head if len(row) > 1 and not sheet.is_comment(row)]
        rows = [row for row in rows if row[1].strip()]
        if sheet.separator == ",":
            rows = [row for row in rows if len(split_at_commas(",".join(row))) > 1]
        unspaced_count = sum(not row[1].startswith(" ") for row in rows)
        row_count = len(_get_rows(sheet))
        if rows and sheet.separator == "\t":
            return True
        if unspaced_count and sheet.separator == "," and not self.is_plain_text:
            return True
        if 2 * len(rows) <= row_count or sheet.separator in (" ", ":"):
            return bool(rows) and len(self.given) > 1 and sheet.width > 1
        if sheet.separator == PROSE_SEPARATOR and not self.expects_definitions:
            # Categories such as `Hardware - Laptop` repeat their first part.
            is_distinct = len({row[0] for row in rows}) > 0.75 * len(rows)
            is_prose = _count_median_words([row[1] for row in rows]) > 1 or rows[0][1].islower()
            return is_distinct and is_prose
        if self.is_plain_text and sheet.separator in ",;" and not self.expects_definitions:
            return 2 * unspaced_count > row_count
        return True

    def likeliest(self, splits: list[Sheet]) -> Sheet:
        """The split with the widest header, or else one into columns, or else whole lines."""
        header_widths = {
            sheet: len(sheet.sample[line])
            for sheet in splits
            if sheet.separator != " " and (line := self.header_at(sheet))
        }
        if header_widths:
            return max(header_widths, key=header_widths.__getitem__)
        # `term definition` is a header, but `a word with the same meaning` is none.
        spaced = [sheet for sheet in splits if sheet.separator == " " and sheet.width == 2]
        spaced = [sheet for sheet in spaced if self.header_at(sheet) == min(sheet.sample)]
        return next(filter(self._separates_columns, splits[1:]), (spaced or splits)[0])

    def _infer_from_header(self, sheet: Sheet, line: int) -> dict[str, int] | None:
        header, rows = sheet.sample[line], _get_rows(sheet, line + 1).values()
        indices = self._named_in(header)
        if "term" not in indices:  # a list under a heading such as `Category`
            return {"term": len(header) - 1}
        unknown = [i for i in _find_filled_columns([header]) if i not in indices.values()]
        unknown = [index for index in unknown if not OBSOLETE_HEADING.fullmatch(header[index])]
        term_index = indices["term"]
        is_inferred = "term" not in super()._named_in(header)
        if is_inferred and unknown and "id" in indices and "definition" not in indices:
            # Which of an unknown column and a description is the term? The one beside the code.
            is_apart = any(indices["id"] < index < term_index for index in unknown)
            is_long = _count_median_words(_get_column(rows, term_index)) > _MAX_TERM_WORDS
            if is_apart or is_long or "definition" in header[term_index].lower():
                return None
        follows_description = indices.get("definition", term_index) < term_index
        if is_inferred and follows_description and "id" in indices:
            return None  # as in Code, Description, Category Name
        first_index = _find_filled_columns([header])[0]
        is_code_list = unknown == [first_index] and indices.keys() == {"term"}
        is_count = _COUNT_HEADING.search(header[first_index])
        if is_code_list and not is_count and _holds_identifiers(_get_column(rows, first_index)):
            return indices | {"id": first_index}
        if "definition" in indices:
            is_value = header[indices["definition"]].lower() == "value" and "id" not in indices
            values = _get_column(rows, indices["definition"])
            is_label = header[term_index].lower() == "label"
            if is_value and is_label and all(map(CODE.fullmatch, values)):  # a variable's codes
                indices["id"] = indices.pop("definition")
            return indices
        if indices.keys() == {"term", "acronym"} and _is_full_name(header[term_index]):
            expansion = {"term": indices["acronym"], "definition": term_index}
            return expansion if self.expects_definitions else expansion | {"full name": term_index}
        texts = [i for i in unknown if any(c[:1].isalpha() for c in _get_column(rows, i))]
        if len(indices) == len(unknown) == len(texts) == 1 and texts[0] > term_index:
            return indices | {"definition": texts[0]}
        may_lose_definitions = any(
            _count_median_words(_get_column(rows, index)) >= _MIN_DEFINITION_WORDS
            for index in texts
            if not _NO_DEFINITION.search(header[index])
        )
        return None if may_lose_definitions and self.expects_definitions else indices

    def layout(self, sheet: Sheet) -> Layout | None:
        if self.given:
            return super().layout(sheet)
        rows = _get_rows(sheet)
        if (line := self.header_at(sheet)) is not None:
            header = sheet.sample[line]
            indices = self._infer_from_header(sheet, line)
            layout = Layout(indices, line + 1, len(header), header) if indices else None
        elif len(filled := _find_filled_columns(rows.values())) == 1:
            header = sheet.sample.get(0, [])
            return Layout({"term": filled[0]}, min(rows) + bool(header), filled[0] + 1, header)
        else:
            layout = self._defined.layout(sheet)
        return layout and self._reassign_identifiers(sheet, layout)

    def _reassign_identifiers(self, sheet: Sheet, layout: Layout) -> Layout:
        """Where no heading names the term, a column of identifiers holds the ids."""
        indices = dict(layout.places)
        if "id" in indices or "definition" not in indices:
            return layout
        is_identifier = _IDENTIFIER.fullmatch
        if layout.header:
            heading = layout.header[indices["term"]]
            if heading.lower() != "key" and "term" in self._named_in([heading]):
                return layout
            if "desc" in layout.header[indices["definition"]].lower():
                is_identifier = re.compile(f"{_IDENTIFIER.pattern}|{CODE.pattern}").fullmatch
        rows = _get_rows(sheet, layout.start).values()
        terms, definitions = (_get_column(rows, indices[role]) for role in ("term", "definition"))
        if terms and all(map(is_identifier, terms)):
            indices["id"] = indices["term"]
            indices["term"] = indices.pop("definition")
        elif definitions and all(map(_URI.fullmatch, definitions)):
            indices["id"] = indices.pop("definition")
        return layout._replace(places=indices)
