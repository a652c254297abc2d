"""What `build` leaves on disk: the model, a folder of evidence and the report."""

from pathlib import Path

from hybridvec_nb import files, notes, outputs
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.vector_writers import check_vector_output
from hybridvec_nb.model import evidence
from hybridvec_nb.model.material import Material
from hybridvec_nb.model.model import Model
from hybridvec_nb.model.saving import check_model_output

_TABLES = {name: f"{name}.csv" for name in (*evidence.TABLES, "terms")}
_SUMMARY = "summary.txt"


class BuildOutputs:
    def __init__(
        self,
        output: Path,
        model: Path | None,
        force: bool,
        general_words: int | None,
        include_private: bool,
    ) -> None:
        check_vector_output(output, (), overwrite=True)  # a wrong extension, before any reading
        if model and model.suffix != ".hv":
            raise InputError(f"{model}: a model is saved as an .hv file. Use that extension.")
        self.models, self.force = list(dict.fromkeys([output, model or output])), force
        self.general_words, self.include_private = general_words, include_private
        self.folder = outputs.OwnedFolder(output.with_name(f"{output.stem}-evidence"), force)
        self.page = output.with_suffix(".html")

    def check(self, material: Material) -> None:
        """Refuse, before the long work, whatever `write` could not or must not write."""
        for file in self.models:
            check_model_output(file, material.files, self.force, material.glossary)
        if material.is_empty and self.general_words == 0:
            raise InputError("--general-words 0 leaves no word in a general model.")
        if not material.is_empty or material.test_sets:
            for name in (*_TABLES.values(), _SUMMARY):
                outputs.check_not_input(self.folder.folder / name, material.files)
                self.folder.check([name])
        if not material.is_empty:
            outputs.check_output(self.page, material.files, self.force)

    def write(self, built: Model, material: Material) -> None:
        for file in self.models:
            built.save(file, self.force, self.general_words, self.include_private)
            notes.say(f"Wrote {file} (profile {built.vectors.provenance['settings']['profile']})")
        if not material.is_empty or material.test_sets:
            self._write_evidence(built)
            notes.say(f"The evidence is in {self.folder.folder}")
        if not material.is_empty:
            built.report(self.page, self.force)
            notes.say(f"The report is {self.page}")
        if material.has_corpus:
            notes.say("The report and the evidence quote the corpus. Read them before sharing.")

    def _write_evidence(self, built: Model) -> None:
        tables = dict(built.evidence)
        if built.field and len(built.terms):
            tables["terms"] = built.terms.assign(variants=built.terms["variants"].map("; ".join))
        for name, file in _TABLES.items():
            if name in tables:
                self.folder.write(file, files.as_csv(tables[name]))
            else:
                self.folder.discard(file)  # an earlier build's
        self.folder.write(_SUMMARY, "".join(f"{line}\n" for line in built.summary))
