package dev.keyway.file.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Bytes;
import dev.keyway.data.Decimals;
import dev.keyway.file.text.RecordReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reads the usual line where it lies: an object with no escape, exponent or nesting. It says of no
 * other line what is wrong with it, for those go to Jackson.
 */
final class FlatJson {
  private static final int UNUSUAL = -1;
  private static final int LONGEST_LEAD = 256;
  private static final int LONGEST_NUMBER = 64;
  private static final long NULL = word("null");
  private static final long TRUE = word("true");
  private static final long FALSE = word("false");

  /** All that stands between two values, such as <code>, "id": </code>. */
  private static final class Lead {
    final String key;
    final int length;
    private final byte[] bytes;
    private final long head;
    private final long tail;

    Lead(String key, byte[] bytes) {
      this.key = key;
      this.bytes = bytes;
      length = bytes.length;
      head = Bytes.word(bytes, 0, length);
      tail = tail(bytes, 0);
    }

    /** Whether a line, which must be long enough, has it at a position. */
    boolean isAt(byte[] line, int from) {
      return Bytes.word(line, from, length) == head
          && tail(line, from) == tail
          && (length <= 2 * Long.BYTES
              || Arrays.equals(bytes, 0, length, line, from, from + length));
    }

    private long tail(byte[] line, int from) {
      return length <= Long.BYTES ? 0 : Bytes.word(line, from + length - Long.BYTES);
    }
  }

  private final JsonMembers members;

  /** What last led up to each member's value. Most lines have the same. */
  private final List<Lead> leads = new ArrayList<>();

  private byte[] bytes = {};
  private int end;

  FlatJson(JsonMembers members) {
    this.members = members;
  }

  private static long word(String text) {
    return Bytes.word(text.getBytes(UTF_8), 0, text.length());
  }

  /** Fills in the members and returns true, or returns false if the line is not a usual one. */
  boolean read(byte[] line, int from, int to) {
    bytes = line;
    end = to;
    for (int member = 0, at = from; member < RecordReader.MOST_FIELDS; member++) {
      if ((member == leads.size() || !follows(leads.get(member), at)) && !readLead(member, at)) {
        return false;
      }
      Lead lead = leads.get(member);
      members.setKey(member, lead.key);
      at = readValue(member, at + lead.length);
      if (at == UNUSUAL) {
        return false;
      }
      if (peek(at) != ',' && after('}', at) == end) {
        members.end(member + 1);
        return true;
      }
    }
    return false;
  }

  private boolean follows(Lead lead, int from) {
    return from + lead.length < end && lead.isAt(bytes, from) && bytes[from + lead.length] != ' ';
  }

  private boolean readLead(int member, int from) {
    int quote = after(member == 0 ? '{' : ',', from);
    int keyEnd = quote == UNUSUAL || peek(quote) != '"' ? UNUSUAL : closingQuote(quote + 1);
    int to = keyEnd == UNUSUAL ? UNUSUAL : after(':', keyEnd + 1);
    if (to == UNUSUAL || to - from > LONGEST_LEAD) {
      return false;
    }
    String key = new String(bytes, quote + 1, keyEnd - quote - 1, UTF_8);
    Lead lead = new Lead(key, Arrays.copyOfRange(bytes, from, to));
    if (member == leads.size()) {
      leads.add(lead);
    } else {
      leads.set(member, lead);
    }
    return true;
  }

  private int readValue(int member, int at) {
    return switch (peek(at)) {
      case '"' -> readString(member, at + 1);
      case 'n' -> readWord(member, JsonMembers.NULL, NULL, at, 4);
      case 't' -> readWord(member, JsonMembers.BOOLEAN, TRUE, at, 4);
      case 'f' -> readWord(member, JsonMembers.BOOLEAN, FALSE, at, 5);
      default -> readNumber(member, at);
    };
  }

  private int readString(int member, int from) {
    int to = closingQuote(from);
    members.setValue(member, JsonMembers.TEXT, from, to);
    return to == UNUSUAL ? to : to + 1;
  }

  private int readWord(int member, int kind, long word, int from, int length) {
    members.setValue(member, kind, from, from + length);
    return from + length <= end && Bytes.word(bytes, from, length) == word
        ? from + length
        : UNUSUAL;
  }

  private int readNumber(int member, int from) {
    int digits = peek(from) == '-' ? from + 1 : from;
    int point = peek(digits) == '0' ? digits + 1 : skipDigits(digits);
    boolean isWhole = peek(point) != '.';
    int to = isWhole ? point : skipDigits(point + 1);
    members.setValue(member, isWhole ? JsonMembers.WHOLE : JsonMembers.DECIMAL, from, to);
    return point > digits
            && to != point + 1
            && to - digits <= (isWhole ? Decimals.LONG_DIGITS : LONGEST_NUMBER)
        ? to
        : UNUSUAL;
  }

  private int closingQuote(int from) {
    int at = JsonText.nextSpecial(bytes, from, end);
    return peek(at) == '"' ? at : UNUSUAL;
  }

  /** The position after a sign that must come next, and the spaces round it. */
  private int after(char sign, int from) {
    int at = skipSpaces(from);
    return peek(at) == sign ? skipSpaces(at + 1) : UNUSUAL;
  }

  private int skipSpaces(int from) {
    int at = from;
    while (peek(at) == ' ') {
      at++;
    }
    return at;
  }

  private int skipDigits(int from) {
    int at = from;
    while (peek(at) >= '0' && peek(at) <= '9') {
      at++;
    }
    return at;
  }

  private int peek(int at) {
    return at < end ? bytes[at] : '\n';
  }
}
