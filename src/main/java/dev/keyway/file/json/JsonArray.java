package dev.keyway.file.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import dev.keyway.data.KeywayException;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.text.TextFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records of a JSON document, which are read as if each were a line of JSON Lines.
 *
 * @param path the keys that lead to the records, through any arrays on the way
 * @param isByLine whether records are numbered by the line that they begin on; if several share a
 *     line, they are counted instead
 */
record JsonArray(List<String> path, boolean isByLine) implements Serializable {
  private static final int SAMPLED_RECORDS = 100;

  /** The records of a file, or null if it is JSON Lines. */
  static @Nullable JsonArray of(TextFile file, FileSettings settings) throws IOException {
    if (!settings.has(FileOptions.RECORDS) && !isDocument(file)) {
      return null;
    }
    String records = settings.find(FileOptions.RECORDS).orElse("");
    List<String> path =
        Stream.of(records.replaceAll("^\\$(?=[.\\[]|$)|\\[\\*?]", "").split("\\.", -1))
            .filter(key -> !key.isEmpty())
            .toList();
    try (JsonArrayLines lines = new JsonArrayLines(file, new JsonArray(path, true))) {
      int sampled = 0;
      while (sampled < SAMPLED_RECORDS && lines.nextRecord()) {
        sampled++;
      }
      if (!lines.hasMetPath() && !path.isEmpty()) {
        throw notFound(file, records);
      }
      return new JsonArray(path, !lines.sharesLines());
    }
  }

  /** Whether a .json file begins with an array, or with an object that takes several lines. */
  private static boolean isDocument(TextFile file) throws IOException {
    if (!file.path().toLowerCase(Locale.ROOT).matches("(?s).*\\.json(\\.gz)?")) {
      return false;
    }
    try (JsonParser json = JsonArrayLines.parser(file)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        return json.currentToken() == JsonToken.START_ARRAY;
      }
      int line = json.currentTokenLocation().getLineNr();
      String array = firstArray(json);
      boolean isSpread = json.currentTokenLocation().getLineNr() > line;
      if (isSpread && array != null) {
        throw KeywayException.invalid(
            "%s holds an array within an object; set records: %s to read the array, or records: $ to read the object"
                .formatted(file.path(), KeywayException.printable(array)));
      }
      return isSpread;
    } catch (JsonProcessingException notJson) {
      // Read as JSON Lines, each line that is wrong is named.
      return false;
    }
  }

  private static KeywayException notFound(TextFile file, String records) throws IOException {
    try (JsonParser json = JsonArrayLines.parser(file)) {
      String first = json.nextToken() == JsonToken.START_OBJECT ? firstArray(json) : null;
      return KeywayException.invalid(
          "%s has nothing at %s; correct records%s"
              .formatted(
                  file.path(),
                  KeywayException.quote(records),
                  first == null ? "" : ". It has an array at " + KeywayException.quote(first)));
    }
  }

  /** Reads on to the first array of objects, and returns its path; or null at the object's end. */
  private static @Nullable String firstArray(JsonParser json) throws IOException {
    while (json.nextToken() != null && !json.getParsingContext().inRoot()) {
      JsonStreamContext outer = json.getParsingContext().getParent();
      if (json.currentToken() == JsonToken.START_OBJECT && outer.inArray()) {
        Deque<String> keys = new ArrayDeque<>();
        for (; !outer.inRoot(); outer = outer.getParent()) {
          if (outer.inObject()) {
            keys.addFirst(outer.getCurrentName());
          }
        }
        return String.join(".", keys);
      }
    }
    return null;
  }
}
