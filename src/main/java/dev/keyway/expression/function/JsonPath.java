package dev.keyway.expression.function;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.keyway.data.KeywayException;
import dev.keyway.expression.eval.RowFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place in a JSON document, such as {@code $.items[0].sku}.
 *
 * @param steps each a key, as a String, or a position in an array, as an Integer
 */
record JsonPath(List<Object> steps) {
  private static final Pattern STEP =
      Pattern.compile(
          "\\G(?:\\.([^.\\[\\]\"*]+)|\\.\"([^\"]*)\"|\\[([\"'])(.*?)\\3]|\\[(\\d{1,9})])");
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(100).build())
          .build();

  static JsonPath parse(String path) {
    List<Object> steps = new ArrayList<>();
    String rest = path.substring(Math.min(1, path.length()));
    int done = 0;
    for (Matcher step = STEP.matcher(rest); step.find(); done = step.end()) {
      steps.add(
          step.group(5) != null
              ? (Object) Integer.valueOf(step.group(5))
              : step.group(step.group(1) != null ? 1 : step.group(2) != null ? 2 : 4));
    }
    if (!path.startsWith("$") || done < rest.length()) {
      throw KeywayException.invalid(
          KeywayException.quote(path)
              + " is not a JSON path such as $.items[0].sku or $.\"unit price\"");
    }
    return new JsonPath(steps);
  }

  /** The text of the value here, if it is of the wanted sort. The whole document must be JSON. */
  @Nullable String find(String document, boolean wantsScalar) {
    try (JsonParser json = JSON.createParser(document)) {
      if (json.nextToken() == null) {
        return null;
      }
      String found = null;
      if (descend(json) && json.currentToken() != JsonToken.VALUE_NULL) {
        found = wantsScalar == json.currentToken().isScalarValue() ? text(json, document) : null;
      }
      while (!json.getParsingContext().inRoot()) {
        json.nextToken();
      }
      if (json.nextToken() != null) {
        throw notJson();
      }
      return found;
    } catch (IOException e) {
      throw notJson();
    }
  }

  /** Moves from the document's first token to the value here, or returns false. */
  private boolean descend(JsonParser json) throws IOException {
    for (Object step : steps) {
      boolean isKey = step instanceof String;
      if (json.currentToken() != (isKey ? JsonToken.START_OBJECT : JsonToken.START_ARRAY)) {
        return false;
      }
      for (int position = 0; ; position++, json.skipChildren()) {
        if (json.nextValue().isStructEnd()) {
          return false;
        }
        if (step.equals(isKey ? json.currentName() : (Object) position)) {
          break;
        }
      }
    }
    return true;
  }

  private static String text(JsonParser json, String document) throws IOException {
    if (json.currentToken().isScalarValue()) {
      return json.getText();
    }
    int from = (int) json.currentTokenLocation().getCharOffset();
    return document.substring(from, (int) json.skipChildren().currentLocation().getCharOffset());
  }

  private static RowFailure notJson() {
    return new RowFailure("it is not JSON, or is nested deeper than the limit of 100");
  }
}
