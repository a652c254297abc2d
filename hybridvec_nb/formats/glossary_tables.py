"""Read the concepts of a glossary that is a table or a list of terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from hybridvec_nb.errors import BadLine, InputError
from hybridvec_nb.formats.columns import Layout, Sheet
from hybridvec_nb.formats.concepts import Concept
from hybridvec_nb.formats.glossary_columns import CODE, OBSOLETE_HEADING, GlossaryColumns
from hybridvec_nb.formats.headings import (
    has_heading_form,
    is_common_heading,
    is_descriptive_heading,
    is_heading_length,
    may_be_heading,
    split_heading,
    starts_with_article,
)
from hybridvec_nb.formats.list_cells import split_list_cells
from hybridvec_nb.formats.sheets import ITEMS, as_text
from hybridvec_nb.formats.tables import Table

_LETTER_HEADING = re.compile(r"[-–— ]*(\w( ?[-–] ?\w)?|#)[-–—.: ]*")
_MAX_UNDEFINED_TERM_WORDS = 8  # among defined terms, a longer one is a remark
_SYNONYM_HEADING = re.compile(r"(synonyms?|alias(es)?|alt ?labels?)[\s_.]*\d*", re.IGNORECASE)
_DEFINITION_WORDS = {"means", "meaning", "definition", "description", "explanation", "notes"}
_QUESTION = re.compile(r"(what|how) (it|is it|they|we|this|does)\b", re.IGNORECASE)
_MIN_SENTENCE_WORDS = 4
_SPREADSHEET_ERROR = r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)"
_PLACEHOLDER = r"(?i:n/a|none|-+|–|—)"
_RDF_LITERAL = r'^"(.+)"@[a-z]{2,3}(?:-\w+)*$'  # as in the TSV results of SPARQL


def _may_be_header(frame: pd.DataFrame) -> bool:
    """Return whether the first row of a table with no known heading has the form of a header."""
    (term, *terms), (definition, *definitions) = (
        frame["term"].head(50),
        frame["definition"].head(50),
    )
    if not terms or not is_heading_length(term):
        return False
    if _QUESTION.match(definition):
        return not any(map(_QUESTION.match, definitions))
    if not is_heading_length(definition):
        return False
    if _DEFINITION_WORDS & set(split_heading(definition)):
        return True
    if all(map(CODE.fullmatch, terms)) and len(terms) > 1 and not re.search(r"\d", term):
        return True
    if is_descriptive_heading(term) and is_descriptive_heading(definition):
        return True
    is_only_word = definition.isalpha() and all(text.count(" ") > 1 for text in definitions)
    if is_only_word and len(terms) > 1 and not any(map(starts_with_article, definitions)):
        return True
    if has_heading_form(term, terms) and has_heading_form(definition, definitions):
        return not all(text.istitle() for text in definitions)
    is_capitalised = term[:1].isupper() and definition[:1].isupper() and not term.isupper()
    return is_capitalised and not any(text[:1].isupper() for text in (*terms, *definitions))


def _may_be_text_heading(first: str, others: list[str]) -> bool:
    """Return whether a plain list starts with a line such as `Keywords` or `Product name:`."""
    is_heading = is_common_heading(first) or " " in first and is_descriptive_heading(first)
    return is_heading and first[0].isupper() and not any(map(is_descriptive_heading, others))


def _alternates_with_definitions(lines: pd.Series) -> bool:
    """Return whether short lines and sentences alternate, as terms above their definitions do."""
    is_sentence = lines.str.endswith(".") & (lines.str.count(" ") >= _MIN_SENTENCE_WORDS - 1)
    is_short = ~lines.str.endswith(".") & lines.map(is_heading_length)
    pair_count = (is_short & is_sentence.shift(-1, fill_value=False)).sum()
    return pair_count > 1 and 4 * pair_count > len(lines)


@dataclass
class GlossaryTable(Table):
    """A `Table` whose `roles` are `glossary_columns.ROLES`. See `GlossaryColumns` for the rest."""

    is_plain_text: bool = False
    expects_definitions: bool = True

    def _create_column_spec(self) -> GlossaryColumns:
        return GlossaryColumns(self.columns, self.is_plain_text, self.expects_definitions)

    def _describe_fix(self) -> str:
        suggestion = "Add a header row that names term, and any of definition, synonyms and id"
        if self.option:
            suggestion += (
                f", or pick the columns by heading or number with {self.option}, "
                "as in term=2,id=1 or term=Name,definition=Meaning"
            )
        return suggestion

    def _check_inferred_columns(self, frame: pd.DataFrame, layout: Layout) -> None:
        """Raise `InputError` if the cells cast doubt on columns that the user did not select."""
        terms = frame["term"]
        if len(terms) > 1 and terms.tolist() == [str(n) for n in range(1, len(terms) + 1)]:
            raise self.refusal("its terms would be the rows' numbers")
        is_key = self.headings.get("term", "key").lower() == "key"
        if is_key and "definition" in frame and terms.str.fullmatch(CODE.pattern).all():
            article_fraction = frame["definition"].head(50).map(starts_with_article).mean()
            if article_fraction <= 0.5:  # a code's label has no article, but a definition has
                raise self.refusal("its first column may hold ids, or terms")
        if layout.header or not layout.start or "id" in frame:
            return
        if "definition" not in frame:
            first, *others = terms.head(50)
            is_ambiguous = _may_be_text_heading if self.is_plain_text else may_be_heading
            if others and is_ambiguous(first, others):
                raise self.refusal("its first row may be a header, or an entry")
            if _alternates_with_definitions(terms.head(50)):
                raise InputError(
                    f"{self.name}: its definitions may be on the lines below its terms. "
                    "Write each entry on one line, as `term: definition`."
                )
            return
        if _may_be_header(frame):
            raise self.refusal("its first row may be a header, or an entry")
        if terms.str.count(" ").median() > frame["definition"].str.count(" ").median() + 3:
            raise self.refusal("its definitions may come before its terms")

    def _frame(self, block: pd.DataFrame, sheet: Sheet, layout: Layout) -> pd.DataFrame:
        frame = super()._frame(block, sheet, layout)
        for index, heading in enumerate(layout.header):  # Synonym 1, Synonym 2, ...
            is_unused = index not in layout.places.values() and index in block
            if is_unused and _SYNONYM_HEADING.fullmatch(heading):
                synonyms = as_text(block[index]).reindex(frame.index)
                frame["synonyms"] = frame.get("synonyms", "") + "\n" + synonyms
            elif is_unused and OBSOLETE_HEADING.fullmatch(heading):
                flags = as_text(block[index]).reindex(frame.index).str.lower()
                is_obsolete = flags.isin(["true", "yes", "y", "1"])
                entry_numbers = (frame["term"] != "").cumsum()  # an empty term continues an entry
                is_obsolete |= is_obsolete.groupby(entry_numbers).transform("first")
                self.left_out["obsolete terms"] += int(is_obsolete.sum())
                frame = frame[~is_obsolete]
        # An empty term continues the row above, which a failed formula or a hidden row is not.
        has_error = frame.index.isin(sheet.errors.get(layout.places["term"], {}))
        self.left_out["rows with no term"] += int(has_error.sum())
        frame = frame[~has_error]
        if sheet.skipped_counts["hidden rows"] and "definition" in frame:
            is_continuation = (frame["term"] == "") & (frame["definition"] != "")
            for line in frame.index[is_continuation & ~(frame.index - 1).isin(block.index)]:
                raise BadLine(line, "its term may be in a hidden row. Unhide that, or add the term")
        if len(frame) and not self.columns and frame.index[0] in sheet.sample:
            self._check_inferred_columns(frame, layout)
        return frame

    def _clear_empty_values(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Empty the errors that a spreadsheet saves as text, and placeholders such as `n/a`."""
        for role in frame.columns.drop("term"):
            is_error = frame[role].str.fullmatch(_SPREADSHEET_ERROR)
            self.left_out["cells with an error, such as #N/A"] += int(is_error.sum())
            frame.loc[is_error, role] = ""
        for role in ("synonyms", "acronym", "broader"):
            is_placeholder = frame[role].str.fullmatch(_PLACEHOLDER)
            self.left_out["placeholders, such as n/a"] += int(is_placeholder.sum())
            frame.loc[is_placeholder, role] = ""
        is_error = frame["term"].str.fullmatch(_SPREADSHEET_ERROR) & (frame["definition"] == "")
        self.left_out["rows with no term"] += int(is_error.sum())
        return frame[~is_error]

    def read_concepts(self) -> list[Concept]:
        """Return a concept for each row. A row with an empty term continues the one above it."""
        frame = self.frame().reindex(columns=[*self.roles], fill_value="")
        frame = self._clear_empty_values(frame)
        for role in ("term", "definition", "synonyms"):
            frame[role] = frame[role].str.replace(_RDF_LITERAL, r"\1", regex=True)
        for role in ("synonyms", "acronym", "broader"):
            frame[role] = pd.Series(split_list_cells(frame[role].tolist()), frame.index, object)
        frame["id"] = frame["id"].str.strip(ITEMS).str.replace(r"^<(\S+:\S+)>$", r"\1", regex=True)
        return list(self._iterate_concepts(frame))

    def _iterate_concepts(self, frame: pd.DataFrame) -> Iterator[Concept]:
        has_definitions = (frame["definition"] != "").any()
        above: Concept | None = None
        for line, row in zip(frame.index, frame.to_numpy(object).tolist(), strict=True):
            term, definition, synonyms, concept_id, broader, acronyms, full_name = row
            senses = [sense for sense in definition.split(ITEMS) if sense]
            names = [name for name in (*term.split(ITEMS), *synonyms, *acronyms, full_name) if name]
            is_continuation = not (term or concept_id or acronyms or full_name)
            if above and is_continuation and synonyms:
                senses = senses or above.definitions[-1:]
                yield Concept([above.names[0], *synonyms], senses, above.id, broader)
            elif above and is_continuation and senses:
                above.definitions.extend(senses)
            elif not names and senses and not concept_id:
                raise InputError(f"{self.name}, line {line}: the definition has no term. Add it.")
            elif not names:
                self.left_out["rows with no term"] += 1
            elif has_definitions and not (senses or concept_id) and _is_remark(term):
                self.left_out["letter headings and remarks with no definition"] += 1
            else:
                above = Concept(names, senses, concept_id, broader)
                yield above


def _is_remark(term: str) -> bool:
    is_long = len(term.split(maxsplit=_MAX_UNDEFINED_TERM_WORDS)) > _MAX_UNDEFINED_TERM_WORDS
    return is_long or bool(_LETTER_HEADING.fullmatch(term))
