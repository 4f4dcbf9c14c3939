package dev.keyway.pipeline;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The JSON Schema (draft 7) of pipeline files, made from the shapes that validate them. It accepts
 * every file that Keyway does; what depends on files, tables or parameters is left to {@code
 * check}.
 */
public final class JsonSchema {
  private static final String VALUE = "value";
  private static final String FILLED_IN = "filled_in";

  private final ObjectNode definitions = object();

  private JsonSchema() {}

  public static String text() {
    JsonSchema schema = new JsonSchema();
    schema.definitions.set(VALUE, typed("string", "number", "boolean", "null"));
    schema.definitions.set(FILLED_IN, typed("string", "null").put("pattern", "\\$\\{"));
    ObjectNode root =
        object()
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "Keyway pipeline");
    root.setAll(schema.keys(PipelineSchema.PIPELINE));
    root.set("definitions", schema.definitions);
    return root.toPrettyString().replace(System.lineSeparator(), "\n") + "\n";
  }

  /** The schema of a shape that stands under the key {@code name}. */
  private ObjectNode of(Shape shape, String name) {
    if (shape instanceof Shape.Scalar scalar) {
      return scalar(scalar);
    }
    if (shape instanceof Shape.Keys keys) {
      return keys(keys);
    }
    if (shape instanceof Shape.MapOf map) {
      return typed("object", "null").set("additionalProperties", of(map.value(), name));
    }
    if (shape instanceof Shape.Either either) {
      return anyOf(of(either.forMap(), name), of(either.otherwise(), name));
    }
    if (shape instanceof Shape.ListOf list) {
      ObjectNode item = of(list.item(), name);
      if (list.item() instanceof Shape.Keys) {
        item = define(name, item);
      }
      return anyOf(typed("array", "null").set("items", item), item);
    }
    if (shape instanceof Shape.Sql) {
      return reference(VALUE);
    }
    throw new IllegalArgumentException("no schema for " + shape);
  }

  private static ObjectNode scalar(Shape.Scalar scalar) {
    if (scalar.isNumber()) {
      return anyOf(
          typed("integer").put("minimum", 0), matching(Shape.DIGITS), reference(FILLED_IN));
    }
    if (scalar.choices().isEmpty()) {
      return reference(VALUE);
    }
    // Editors offer the listed spellings; the pattern lets in those in another case.
    ObjectNode listed = object();
    scalar.choices().forEach(listed.putArray("enum")::add);
    return anyOf(
        scalar.equals(Shape.FLAG) ? typed("boolean") : listed,
        matching(
            scalar.choices().stream().map(JsonSchema::inAnyCase).collect(Collectors.joining("|"))),
        reference(FILLED_IN));
  }

  private static String inAnyCase(String choice) {
    return choice
        .chars()
        .mapToObj(
            letter ->
                "["
                    + Character.toString(letter)
                    + (Character.isLetter(letter)
                        ? Character.toString(Character.toUpperCase(letter))
                        : "")
                    + "]")
        .collect(Collectors.joining());
  }

  private ObjectNode keys(Shape.Keys keys) {
    ObjectNode schema = typed("object", "null").put("additionalProperties", false);
    ObjectNode properties = schema.putObject("properties");
    for (Shape.Key key : keys.keys()) {
      ObjectNode property = object().put("description", key.description());
      ObjectNode value = of(key.shape(), key.name());
      // Draft 7 ignores a description that stands beside a reference.
      properties.set(key.name(), property.setAll(value.has("$ref") ? anyOf(value) : value));
    }
    List<String> kinds = PipelineSchema.STEP_KINDS.names();
    if (keys.names().containsAll(kinds)) {
      ArrayNode oneKind = schema.putArray("oneOf");
      kinds.forEach(kind -> oneKind.addObject().putArray("required").add(kind));
    }
    return schema;
  }

  /** A reference to a schema, which is spelled out only once. */
  private ObjectNode define(String name, ObjectNode schema) {
    String free = name;
    while (definitions.has(free) && !definitions.get(free).equals(schema)) {
      free += "_";
    }
    definitions.set(free, schema);
    return reference(free);
  }

  private static ObjectNode reference(String name) {
    return object().put("$ref", "#/definitions/" + name);
  }

  private static ObjectNode matching(String pattern) {
    return typed("string").put("pattern", "^(" + pattern + ")$");
  }

  private static ObjectNode typed(String... types) {
    ObjectNode schema = object();
    Stream.of(types).forEach(schema.putArray("type")::add);
    return schema;
  }

  private static ObjectNode anyOf(ObjectNode... alternatives) {
    ObjectNode schema = object();
    schema.putArray("anyOf").addAll(List.of(alternatives));
    return schema;
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}
