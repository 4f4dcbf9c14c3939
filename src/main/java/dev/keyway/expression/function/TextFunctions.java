package dev.keyway.expression.function;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import dev.keyway.expression.eval.Texts;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Functions that cut, pad and respell text. Positions count characters from 1. */
enum TextFunctions implements Builtin {
  UPPER("text"),
  LOWER("text"),
  INITCAP("text"),
  BTRIM("text, [text]"),
  LTRIM("text, [text]"),
  RTRIM("text, [text]"),
  SUBSTRING("text, int, [int]"),
  LEFT("text, int"),
  RIGHT("text, int"),
  STUFF("text, int, int, text"),
  REVERSE("text"),
  REPEAT("text, int"),
  SPACE("int"),
  LPAD("text, int, [text]"),
  RPAD("text, int, [text]"),
  CONCAT("text..."),
  CONCAT_WS("text, text..."),
  CHAR_LENGTH("text"),
  LEN("text"),
  OCTET_LENGTH("value"),
  ASCII("text"),
  CHR("int"),
  MD5("value"),
  SHA256("value");

  private final String parameters;

  TextFunctions(String parameters) {
    this.parameters = parameters;
  }

  @Override
  public String parameters() {
    return parameters;
  }

  @Override
  public Node bind(CallArguments call) {
    // A piece of a file's text still spells numbers and dates as that file does.
    Type piece = call.get(0).type();
    Node space = Constant.of(" ");
    return switch (this) {
      case UPPER, LOWER ->
          call.compute(Type.TEXT, (in, row, out) -> changeCase(in[0], row, this == UPPER, out));
      case INITCAP ->
          call.compute(
              Type.TEXT, (in, row, out) -> out.appendString(capitalise(in[0].getString(row))));
      case BTRIM, LTRIM, RTRIM ->
          call.withDefault(1, space)
              .compute(piece, (in, row, out) -> trim(in, row, this != RTRIM, this != LTRIM, out));
      case SUBSTRING -> call.compute(piece, TextFunctions::substring);
      case LEFT, RIGHT -> call.compute(piece, (in, row, out) -> side(in, row, this == LEFT, out));
      case STUFF -> call.compute(Type.TEXT, TextFunctions::stuff);
      case REVERSE ->
          call.compute(
              Type.TEXT,
              (in, row, out) ->
                  out.appendString(new StringBuilder(in[0].getString(row)).reverse().toString()));
      case REPEAT -> call.compute(Type.TEXT, TextFunctions::repeat);
      case SPACE -> REPEAT.bind(new CallArguments("REPEAT", List.of(space, call.get(0))));
      case LPAD, RPAD ->
          call.withDefault(2, space)
              .compute(Type.TEXT, (in, row, out) -> pad(in, row, this == LPAD, out));
      case CONCAT, CONCAT_WS ->
          Kernel.lenient(
              name(),
              Type.TEXT,
              call.nodes(),
              (in, row, out) -> Texts.join(in, row, this == CONCAT_WS, out));
      case CHAR_LENGTH ->
          call.compute(Type.INT, (in, row, out) -> out.appendLong(Texts.length(in[0], row)));
      case LEN -> CHAR_LENGTH.bind(new CallArguments(name(), List.of(RTRIM.bind(call))));
      case OCTET_LENGTH ->
          asBytes(call).compute(Type.INT, (in, row, out) -> out.appendLong(in[0].length(row)));
      case ASCII ->
          call.compute(
              Type.INT,
              (in, row, out) ->
                  out.appendLong(in[0].length(row) == 0 ? 0 : in[0].getString(row).codePointAt(0)));
      case CHR -> call.compute(Type.TEXT, TextFunctions::character);
      case MD5 -> digest(asBytes(call), "MD5");
      case SHA256 -> digest(asBytes(call), "SHA-256");
    };
  }

  private static CallArguments asBytes(CallArguments call) {
    return call.get(0).kind() == Type.Kind.BYTES
        ? call
        : new CallArguments(call.function(), List.of(Coercions.to(Type.TEXT, call.get(0))));
  }

  private static void changeCase(Column text, int row, boolean toUpper, ColumnBuilder out) {
    int length = text.length(row);
    if (!Bytes.isAscii(text.bytes(), text.offset(row), length)) {
      String value = text.getString(row);
      out.appendString(toUpper ? value.toUpperCase(Locale.ROOT) : value.toLowerCase(Locale.ROOT));
      return;
    }
    out.appendFrom(text, row);
    byte[] bytes = out.bytes().array();
    char first = toUpper ? 'a' : 'A';
    for (int end = out.bytes().size(), at = end - length; at < end; at++) {
      if (bytes[at] >= first && bytes[at] < first + 26) {
        bytes[at] = (byte) (bytes[at] ^ 32);
      }
    }
  }

  private static String capitalise(String text) {
    StringBuilder result = new StringBuilder();
    boolean inWord = false;
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      int letter = text.codePointAt(at);
      result.appendCodePoint(
          inWord ? Character.toLowerCase(letter) : Character.toTitleCase(letter));
      inWord =
          Character.isLetterOrDigit(letter)
              || Character.getType(letter) == Character.NON_SPACING_MARK;
    }
    return result.toString();
  }

  private static void trim(Column[] in, int row, boolean left, boolean right, ColumnBuilder out) {
    byte[] bytes = in[0].bytes();
    int from = in[0].offset(row);
    int to = Texts.end(in[0], row);
    while (left && from < to) {
      int next = Texts.advance(bytes, from, to, 1);
      if (!isAmong(bytes, from, next, in[1], row)) {
        break;
      }
      from = next;
    }
    while (right && from < to) {
      int last = to - 1;
      while (last > from && Texts.isContinuation(bytes[last])) {
        last--;
      }
      if (!isAmong(bytes, last, to, in[1], row)) {
        break;
      }
      to = last;
    }
    Texts.slice(in[0], from, to, out);
  }

  private static boolean isAmong(byte[] bytes, int from, int to, Column set, int row) {
    int length = to - from;
    for (int at = set.offset(row); at + length <= Texts.end(set, row); at++) {
      if (set.bytes()[at] == bytes[from]
          && Arrays.equals(bytes, from, to, set.bytes(), at, at + length)) {
        return true;
      }
    }
    return false;
  }

  private static void substring(Column[] in, int row, ColumnBuilder out) {
    long start = Math.max(in[1].getLong(row), -Long.MAX_VALUE / 2);
    int end = Texts.end(in[0], row);
    int from = Texts.advance(in[0].bytes(), in[0].offset(row), end, start - 1);
    if (in.length > 2) {
      long length = Texts.atLeast(0, "length", in[2], row) + Math.min(0, start - 1);
      end = Texts.advance(in[0].bytes(), from, end, length);
    }
    Texts.slice(in[0], from, end, out);
  }

  private static void side(Column[] in, int row, boolean isLeft, ColumnBuilder out) {
    long length = Texts.atLeast(0, "length", in[1], row);
    int from = in[0].offset(row);
    int end = Texts.end(in[0], row);
    int cut =
        Texts.advance(
            in[0].bytes(), from, end, isLeft ? length : Texts.length(in[0], row) - length);
    Texts.slice(in[0], isLeft ? from : cut, isLeft ? cut : end, out);
  }

  private static void stuff(Column[] in, int row, ColumnBuilder out) {
    byte[] bytes = in[0].bytes();
    int start = in[0].offset(row);
    int end = Texts.end(in[0], row);
    int from = Texts.advance(bytes, start, end, Texts.atLeast(1, "position", in[1], row) - 1);
    int to = Texts.advance(bytes, from, end, Texts.atLeast(0, "length", in[2], row));
    out.bytes().write(bytes, start, from - start);
    Texts.write(in[3], row, out);
    out.bytes().write(bytes, to, end - to);
    out.appendWritten(from - start + in[3].length(row) + end - to);
  }

  private static void repeat(Column[] in, int row, ColumnBuilder out) {
    long times = in[0].length(row) == 0 ? 0 : Math.max(0, in[1].getLong(row));
    Texts.requireRoom((double) times * in[0].length(row), in[0].length(row));
    for (long i = 0; i < times; i++) {
      Texts.write(in[0], row, out);
    }
    out.appendWritten((int) times * in[0].length(row));
  }

  private static void pad(Column[] in, int row, boolean atLeft, ColumnBuilder out) {
    long missing = Texts.atLeast(0, "length", in[1], row) - Texts.length(in[0], row);
    int fillLength = Texts.length(in[2], row);
    if (missing <= 0 || fillLength == 0) {
      side(in, row, true, out);
      return;
    }
    Texts.requireRoom((double) missing / fillLength * in[2].length(row), in[0].length(row));
    int start = out.bytes().size();
    if (!atLeft) {
      Texts.write(in[0], row, out);
    }
    for (int from = in[2].offset(row); missing > 0; missing -= fillLength) {
      int to = Texts.advance(in[2].bytes(), from, Texts.end(in[2], row), missing);
      out.bytes().write(in[2].bytes(), from, to - from);
    }
    if (atLeft) {
      Texts.write(in[0], row, out);
    }
    out.appendWritten(out.bytes().size() - start);
  }

  private static void character(Column[] in, int row, ColumnBuilder out) {
    long code = in[0].getLong(row);
    if (code < 0
        || code > Character.MAX_CODE_POINT
        || (code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE)) {
      throw new RowFailure("no character has that code");
    }
    out.appendString(Character.toString((int) code));
  }

  private static Node digest(CallArguments call, String algorithm) {
    return call.compute(
        Type.TEXT,
        (in, row, out) -> {
          try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(in[0].bytes(), in[0].offset(row), in[0].length(row));
            out.appendString(HexFormat.of().formatHex(digest.digest()));
          } catch (NoSuchAlgorithmException e) {
            throw KeywayException.failed("this Java runtime has no " + algorithm, e);
          }
        });
  }
}
