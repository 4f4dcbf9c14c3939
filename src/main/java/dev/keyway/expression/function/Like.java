package dev.keyway.expression.function;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import dev.keyway.expression.eval.Texts;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;

/** LIKE and ILIKE. Unicode forms of one letter are equal, and trailing spaces count. */
final class Like {
  private static final int ANY_TEXT = 1000;
  private static final int ANY_CHARACTER = 1001;

  private static final long MOST_STEPS = 100_000_000;

  private Like() {}

  /** Takes the text, the pattern and perhaps the escape character. */
  static Node bind(String operator, List<Node> operands) {
    CallArguments call = new CallArguments(operator, operands);
    String escape = call.size() > 2 ? call.fixedText(2) : "";
    if (call.size() > 2 && (escape.length() != 1 || escape.charAt(0) > 127)) {
      throw KeywayException.invalid("ESCAPE takes one ASCII character");
    }
    if (operator.equals("ILIKE") && escape.matches("[A-Z]")) {
      throw KeywayException.invalid("ILIKE ignores case, so its ESCAPE cannot be a capital letter");
    }
    int escapeByte = escape.isEmpty() ? ANY_TEXT : escape.charAt(0);
    Node pattern = fold(operator, call.get(1));
    int[] fixed =
        pattern instanceof Constant constant ? compile(constant.value(), 0, escapeByte) : null;
    return Kernel.strict(
        operator,
        Type.BOOLEAN,
        List.of(fold(operator, call.get(0)), pattern),
        (in, row, out) ->
            out.appendBoolean(
                matches(in[0], row, fixed != null ? fixed : compile(in[1], row, escapeByte))));
  }

  private static Node fold(String operator, Node text) {
    CallArguments call = new CallArguments(operator, List.of(text));
    Node cased = operator.equals("ILIKE") ? TextFunctions.LOWER.bind(call) : text;
    return Node.of(Type.TEXT, List.of(cased), rows -> compose(cased.evaluate(rows)));
  }

  private static Column compose(Column texts) {
    int plain = 0;
    while (plain < texts.size()
        && Bytes.isAscii(texts.bytes(), texts.offset(plain), texts.length(plain))) {
      plain++;
    }
    if (plain == texts.size()) {
      return texts;
    }
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, texts.size());
    for (int row = 0; row < texts.size(); row++) {
      if (Bytes.isAscii(texts.bytes(), texts.offset(row), texts.length(row))) {
        out.appendFrom(texts, row);
      } else {
        out.appendString(Normalizer.normalize(texts.getString(row), Normalizer.Form.NFC));
      }
    }
    return out.build();
  }

  /** A pattern as the bytes to match, with wildcards among them. */
  private static int[] compile(Column patterns, int row, int escape) {
    int[] steps = new int[patterns.length(row)];
    int count = 0;
    byte[] bytes = patterns.bytes();
    for (int at = patterns.offset(row), end = Texts.end(patterns, row); at < end; at++) {
      if (bytes[at] == escape && at + 1 < end) {
        steps[count++] = bytes[++at];
      } else {
        steps[count++] = bytes[at] == '%' ? ANY_TEXT : bytes[at] == '_' ? ANY_CHARACTER : bytes[at];
      }
    }
    return Arrays.copyOf(steps, count);
  }

  /** Goes back only to the last %, so no pattern takes more than text times pattern steps. */
  private static boolean matches(Column text, int row, int[] steps) {
    byte[] bytes = text.bytes();
    int end = Texts.end(text, row);
    int step = 0;
    int retryStep = -1;
    int retryAt = 0;
    long repeated = 0;
    for (int at = text.offset(row); at < end; ) {
      if (step < steps.length && steps[step] == ANY_TEXT) {
        retryStep = ++step;
        retryAt = at;
      } else if (step < steps.length
          && (steps[step] == ANY_CHARACTER || steps[step] == bytes[at])) {
        at = steps[step++] == ANY_CHARACTER ? Texts.advance(bytes, at, end, 1) : at + 1;
      } else if (retryStep < 0 || retryStep == steps.length) {
        return retryStep >= 0;
      } else {
        repeated += step - retryStep;
        if (repeated > MOST_STEPS) {
          throw new RowFailure("the pattern needs too many steps for this text; shorten it");
        }
        step = retryStep;
        retryAt = Texts.advance(bytes, retryAt, end, 1);
        at = retryAt;
      }
    }
    while (step < steps.length && steps[step] == ANY_TEXT) {
      step++;
    }
    return step == steps.length;
  }
}
