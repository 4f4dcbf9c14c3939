package dev.keyway.file.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.file.text.RecordReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of a range as JSON objects, a buffer at a time. Values stay where they lie in the
 * buffer; those that must be spelled anew lie after its end, in {@link #bytes}.
 */
final class JsonLines implements Closeable {

  static final String PAST_LIMITS =
      "is past the limit of 100 levels of nesting, 1,000 digits in a number or 50,000 characters in a key";

  private static final int DEEPEST = 100;

  static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DEEPEST)
                  .maxStringLength(RecordReader.LONGEST_RECORD)
                  .maxNumberLength(Type.MAX_PRECISION)
                  .build())
          .build();

  private final RecordReader reader;
  private final boolean isDocument;
  private final JsonMembers members = new JsonMembers();
  private final FlatJson flat = new FlatJson(members);
  private final ByteBuilder respelled = new ByteBuilder(0);
  private @Nullable String problem;

  JsonLines(JsonRange range) throws IOException {
    reader = range.open();
    isDocument = range.array() != null;
  }

  /** Reads on into a new buffer, once {@link #next} is false. Returns false if nothing is left. */
  boolean fill() throws IOException {
    respelled.resize(0);
    return reader.fill();
  }

  /** Moves to the buffer's next line that is not blank, or returns false. */
  boolean next() {
    while (reader.next()) {
      problem = null;
      int from = (int) (span() >>> 32);
      int length = (int) span();
      if (flat.read(reader.buffer(), from, from + length) || parse(from, length)) {
        return true;
      }
    }
    return false;
  }

  /** Reads any line, and returns false if it is blank. */
  private boolean parse(int from, int length) {
    try (JsonParser json = JSON.createParser(reader.buffer(), from, length)) {
      JsonToken first = json.nextToken();
      if (first == null) {
        return false;
      }
      problem = first == JsonToken.START_OBJECT ? parseMembers(json, from) : malformed();
    } catch (StreamConstraintsException e) {
      problem = "the line " + PAST_LIMITS;
    } catch (IOException e) {
      problem = malformed();
    }
    return true;
  }

  private @Nullable String parseMembers(JsonParser json, int start) throws IOException {
    int count = 0;
    try {
      for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
        if (count == RecordReader.MOST_FIELDS) {
          return "the line has more than the limit of " + RecordReader.MOST_FIELDS + " keys";
        }
        members.setKey(count, key);
        parseValue(json, start, count++);
      }
    } finally {
      members.end(count);
    }
    return json.nextToken() == null ? null : malformed();
  }

  private void parseValue(JsonParser json, int start, int member) throws IOException {
    if (json.nextToken().isStructStart()) {
      int from = start + (int) json.currentTokenLocation().getByteOffset();
      json.skipChildren();
      members.setValue(
          member, JsonMembers.TEXT, from, start + (int) json.currentLocation().getByteOffset());
    } else {
      String text = json.getText();
      long span = respell(text);
      int from = (int) (span >>> 32);
      members.setValue(member, kind(json, text), from, from + (int) span);
    }
  }

  private static int kind(JsonParser json, String text) throws IOException {
    return switch (json.currentToken()) {
      case VALUE_NULL -> JsonMembers.NULL;
      case VALUE_TRUE, VALUE_FALSE -> JsonMembers.BOOLEAN;
      case VALUE_NUMBER_INT ->
          json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? JsonMembers.DECIMAL
              : JsonMembers.WHOLE;
      case VALUE_NUMBER_FLOAT ->
          hasLongExponent(text) ? JsonMembers.FAR_NUMBER : JsonMembers.DECIMAL;
      default -> hasHalfCharacter(text) ? JsonMembers.HALF_CHARACTER : JsonMembers.TEXT;
    };
  }

  private static boolean hasLongExponent(String number) {
    int exponent = Math.max(number.indexOf('e'), number.indexOf('E'));
    return exponent >= 0
        && number.length() - exponent > (Character.isDigit(number.charAt(exponent + 1)) ? 3 : 4);
  }

  private static boolean hasHalfCharacter(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        return true;
      }
    }
    return false;
  }

  private String malformed() {
    return KeywayException.quote(raw())
        + (isDocument
            ? " is not an object; set records to the path of an array of objects"
            : " is not one JSON object; JSON Lines has one whole object on each line");
  }

  /** What is wrong with the line, or null if {@link #members} holds it. */
  @Nullable String problem() {
    return problem;
  }

  JsonMembers members() {
    return members;
  }

  /** The line's number in the file. */
  long number() {
    return reader.line();
  }

  /** Where the line lies. */
  long span() {
    return reader.recordSpan();
  }

  /** The line as it was written. */
  String raw() {
    return reader.raw();
  }

  /** The text that a span of this buffer points to. */
  String text(long span) {
    int beyond = (int) (span >>> 32) - reader.buffer().length;
    return beyond < 0
        ? RecordReader.text(reader.buffer(), span)
        : new String(respelled.array(), beyond, (int) span, UTF_8);
  }

  /** Adds a text to {@link #bytes}, and returns its span. */
  long respell(String text) {
    int start = respelled.size();
    respelled.writeText(text);
    return Column.span(reader.buffer().length + start, respelled.size() - start);
  }

  /** What the spans of this buffer's lines so far point into. It never changes again. */
  byte[] bytes() {
    byte[] buffer = reader.buffer();
    if (respelled.size() == 0) {
      return buffer;
    }
    byte[] joined = Arrays.copyOf(buffer, buffer.length + respelled.size());
    System.arraycopy(respelled.array(), 0, joined, buffer.length, respelled.size());
    return joined;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
