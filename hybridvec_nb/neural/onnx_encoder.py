"""A BERT sentence encoder, run by ONNX Runtime from its safetensors weights.

The graph is assembled on load, so one download serves inference and fine-tuning, and fine-tuned
weights need no export. It computes in float32: ONNX Runtime's dynamic int8 quantization scales a
whole batch at once, which would make a text's embedding depend on the other texts.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper
from tokenizers import Tokenizer

from hybridvec_nb.core.linalg import row_batches
from hybridvec_nb.neural.bert_weights import read_bert_weights
from hybridvec_nb.neural.encoder_config import TOKENIZER_FILE, EncoderConfig
from hybridvec_nb.threads import thread_count

_TOKENS_PER_BATCH = 1024  # small enough for the activations to stay in the processor's cache
_CONTRIB_DOMAIN = "com.microsoft"  # ONNX Runtime's fused transformer operators


class _GraphBuilder:
    """BERT's layers, from summed input embeddings to token states. Batches have no padding."""

    def __init__(self, config: EncoderConfig, weights: Mapping[str, np.ndarray]) -> None:
        self._config, self._weights = config.model, weights
        self._nodes: list[Any] = []
        self.initializers: dict[str, np.ndarray] = {}

    def _add_node(
        self,
        operator: str,
        *inputs: str | np.ndarray,
        domain: str = _CONTRIB_DOMAIN,
        **attributes: Any,
    ) -> str:
        """Returns the name of the node's output. An array among `inputs` becomes an initializer."""
        output, names = f"node{len(self._nodes)}", []
        for index, value in enumerate(inputs):
            if isinstance(value, np.ndarray):
                self.initializers[f"{output}.{index}"] = np.ascontiguousarray(value, np.float32)
            names.append(value if isinstance(value, str) else f"{output}.{index}")
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _add_dense(self, states: str, module: str) -> str:
        """Without the bias, which the next fused operator adds."""
        return self._add_node("FusedMatMul", states, self._weights[f"{module}.weight"], transB=1)

    def _add_output_block(self, states: str, residual: str, module: str) -> str:
        names = ("LayerNorm.weight", "LayerNorm.bias", "dense.bias")
        return self._add_node(
            "SkipLayerNormalization",
            self._add_dense(states, f"{module}.dense"),
            residual,
            *(self._weights[f"{module}.{name}"] for name in names),
            epsilon=self._config["layer_norm_eps"],
        )

    def _add_layer(self, states: str, layer: str) -> str:
        projections = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        context = self._add_node(
            "Attention",
            states,
            np.vstack([self._weights[f"{name}.weight"] for name in projections]).T,
            np.concatenate([self._weights[f"{name}.bias"] for name in projections]),
            num_heads=self._config["num_attention_heads"],
        )
        states = self._add_output_block(context, states, f"{layer}.attention.output")
        hidden = self._add_dense(states, f"{layer}.intermediate.dense")
        hidden = self._add_node(
            "BiasGelu", hidden, self._weights[f"{layer}.intermediate.dense.bias"]
        )
        return self._add_output_block(hidden, states, f"{layer}.output")

    def build_model(self) -> bytes:
        """The serialized model. Its weights stay outside it, in `initializers`."""
        states = self._add_node(
            "LayerNormalization",
            "embeddings",
            self._weights["embeddings.LayerNorm.weight"],
            self._weights["embeddings.LayerNorm.bias"],
            domain="",
            epsilon=self._config["layer_norm_eps"],
        )
        for index in range(self._config["num_hidden_layers"]):
            states = self._add_layer(states, f"encoder.layer.{index}")
        shape = ["batch", "length", self._config["hidden_size"]]
        graph = helper.make_graph(
            self._nodes,
            "bert",
            [helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)],
        )
        for name, value in self.initializers.items():
            tensor = graph.initializer.add(name=name, dims=value.shape, data_type=TensorProto.FLOAT)
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=name)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def _create_session(config: EncoderConfig, weights: Mapping[str, np.ndarray]) -> Any:
    builder = _GraphBuilder(config, weights)
    model = builder.build_model()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(v) for v in builder.initializers.values()]
    options.add_external_initializers(list(builder.initializers), values)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class OnnxEncoder:
    chunk_size = 1024

    def __init__(
        self, config: EncoderConfig, pooling_mode: str, tuned_weights: Mapping[str, np.ndarray]
    ) -> None:
        weights = read_bert_weights(config, tuned_weights)
        self._session = _create_session(config, weights)
        self._pooling_mode = pooling_mode
        self._token_embeddings = weights["embeddings.word_embeddings.weight"]
        positions = weights["embeddings.position_embeddings.weight"].astype(np.float32)
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        self._position_embeddings = positions + first_segment
        self._tokenizer = Tokenizer.from_file(str(config.model_directory / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(config.max_tokens)

    def _embed_batch(self, token_ids: np.ndarray) -> np.ndarray:
        inputs = self._token_embeddings[token_ids] + self._position_embeddings[: token_ids.shape[1]]
        (states,) = self._session.run(None, {"embeddings": inputs})
        return states[:, 0] if self._pooling_mode == "cls" else states.mean(axis=1)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        encodings = self._tokenizer.encode_batch_fast([text.strip() for text in texts])
        lengths = np.array([len(encoding) for encoding in encodings], int)
        embeddings = np.zeros((len(texts), self._token_embeddings.shape[1]), np.float32)
        for length in np.unique(lengths[lengths > 0]).tolist():
            rows = np.flatnonzero(lengths == length)
            for batch in row_batches(len(rows), _TOKENS_PER_BATCH // length):
                token_ids = np.array([encodings[row].ids for row in rows[batch]])
                embeddings[rows[batch]] = self._embed_batch(token_ids)
        return embeddings
