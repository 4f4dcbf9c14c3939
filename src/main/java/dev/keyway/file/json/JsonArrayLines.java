package dev.keyway.file.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.keyway.data.KeywayException;
import dev.keyway.file.text.RecordReader;
import dev.keyway.file.text.TextFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Streams the records of a JSON document as JSON Lines, each on the line that has its number. */
final class JsonArrayLines extends InputStream {
  private final TextFile file;
  private final JsonArray array;
  private final JsonParser parser;
  private final ByteArrayOutputStream record = new ByteArrayOutputStream();
  private final JsonGenerator printer;
  private ByteBuffer pending = ByteBuffer.allocate(0);
  private long pendingBreaks;
  private long line;
  private boolean sharesLines;
  private boolean hasMetPath;

  /** How many objects of the path the parser is in. */
  private int objects;

  JsonArrayLines(TextFile file, JsonArray array) throws IOException {
    this.file = file;
    this.array = array;
    parser = parser(file);
    printer = JsonLines.JSON.createGenerator(record).setRootValueSeparator(null);
  }

  static JsonParser parser(TextFile file) throws IOException {
    return JsonLines.JSON.createParser(file.read(file.start(), TextFile.END));
  }

  /** Whether two records so far began on one line. */
  boolean sharesLines() {
    return sharesLines;
  }

  /** Whether the document so far had anything at the path, be it an empty array. */
  boolean hasMetPath() {
    return hasMetPath;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int at, int most) throws IOException {
    if (!pending.hasRemaining() && !nextRecord()) {
      return -1;
    }
    int count = (int) Math.min(most, pendingBreaks > 0 ? pendingBreaks : pending.remaining());
    if (pendingBreaks > 0) {
      Arrays.fill(target, at, at + count, (byte) '\n');
      pendingBreaks -= count;
    } else {
      pending.get(target, at, count);
    }
    return count;
  }

  /** Makes the next record the one that is read, or returns false. */
  boolean nextRecord() throws IOException {
    try {
      if (!advance()) {
        return false;
      }
      long begins = array.isByLine() ? parser.currentTokenLocation().getLineNr() : line + 1;
      sharesLines |= begins <= line;
      long next = Math.max(begins, line + 1);
      pendingBreaks = next - Math.max(1, line);
      line = next;
      copyRecord();
      return true;
    } catch (StreamConstraintsException e) {
      throw failure("the JSON " + JsonLines.PAST_LIMITS + ", or 16 MB in a string", e);
    } catch (JsonProcessingException e) {
      String cause =
          e.getOriginalMessage().replaceFirst("(?s)( \\(for | \\(start marker |: enable `).*", "");
      throw failure(
          cause.startsWith("Invalid UTF-8")
              ? file.wrongEncoding()
              : "the JSON is broken or cut short: " + KeywayException.printable(cause),
          e);
    }
  }

  /** Moves to the first token of the next record, or returns false. */
  private boolean advance() throws IOException {
    for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
      if (token == JsonToken.FIELD_NAME) {
        if (!parser.currentName().equals(array.path().get(objects - 1))) {
          parser.nextToken();
          parser.skipChildren();
        }
      } else if (objects == array.path().size() && !token.isStructEnd()) {
        JsonStreamContext here = parser.getParsingContext();
        boolean isItem = (token.isStructStart() ? here.getParent() : here).inArray();
        hasMetPath = true;
        if (isItem || (token != JsonToken.START_ARRAY && token != JsonToken.VALUE_NULL)) {
          return true;
        }
      } else {
        objects += token == JsonToken.START_OBJECT ? 1 : token == JsonToken.END_OBJECT ? -1 : 0;
      }
    }
    return false;
  }

  private void copyRecord() throws IOException {
    record.reset();
    int depth = 0;
    do {
      JsonToken token = parser.currentToken();
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (token.isNumeric()) {
        // As text, so that it keeps its digits.
        printer.writeNumber(
            parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
      } else {
        printer.copyCurrentEvent(parser);
      }
      if (record.size() > RecordReader.LONGEST_RECORD) {
        throw failure("the record is longer than the limit of 16 MB; check records", null);
      }
    } while (depth > 0 && parser.nextToken() != null);
    printer.flush();
    pending = ByteBuffer.wrap(record.toByteArray());
  }

  private KeywayException failure(String problem, @Nullable Throwable cause) {
    JsonLocation at = parser.currentLocation();
    return new KeywayException(
        KeywayException.Kind.FAILED,
        "%s, line %s, column %s: %s"
            .formatted(file.path(), at.getLineNr(), at.getColumnNr(), problem),
        cause);
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
