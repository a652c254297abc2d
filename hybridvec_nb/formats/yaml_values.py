"""Parse YAML to the values that JSON has, with every scalar as it is typed."""

from collections.abc import Callable
from typing import Any

import yaml

from hybridvec_nb.errors import BadLine

_NODES_PER_CHARACTER = 10  # only aliases can make more nodes than there are characters
_BaseLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_BaseLoader):
    """The C composer overflows the stack on deep nesting, so Python's composer replaces it."""

    anchors: dict[str, yaml.Node]
    check_node = yaml.composer.Composer.check_node
    get_node = yaml.composer.Composer.get_node
    compose_document = yaml.composer.Composer.compose_document
    compose_node = yaml.composer.Composer.compose_node
    compose_scalar_node = yaml.composer.Composer.compose_scalar_node
    compose_sequence_node = yaml.composer.Composer.compose_sequence_node
    compose_mapping_node = yaml.composer.Composer.compose_mapping_node

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.anchors = {}


def parse_yaml(text: str, make_mapping: Callable[[list[tuple[str, Any]]], Any]) -> Any:
    """Return the document in `text`, or a list if there are several. `no` and `010` stay text.

    `make_mapping` receives each mapping's pairs, repeated keys included. Raises `BadLine` for
    invalid YAML, and for aliases that expand out of proportion to `text`.
    """
    remaining_nodes = _NODES_PER_CHARACTER * len(text)

    def convert_node(node: yaml.Node) -> Any:
        nonlocal remaining_nodes
        remaining_nodes -= 1
        if remaining_nodes < 0:
            raise BadLine(node.start_mark.line + 1, "its aliases expand to too many values")
        if isinstance(node, yaml.MappingNode):
            for key, _ in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise BadLine(key.start_mark.line + 1, "a key must be text. Quote it")
            return make_mapping([(key.value, convert_node(value)) for key, value in node.value])
        if isinstance(node, yaml.SequenceNode):
            return [convert_node(item) for item in node.value]
        return None if node.tag == "tag:yaml.org,2002:null" else node.value

    try:
        documents = [convert_node(node) for node in yaml.compose_all(text, _Loader)]
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadLine(line_number, f"not valid YAML ({error.problem})") from None
    documents = [document for document in documents if document is not None]
    if documents and isinstance(documents[0], str):
        raise BadLine(1, "its YAML is neither a list nor a mapping. Name a list of lines .txt")
    return documents[0] if len(documents) == 1 else documents
