package dev.keyway.ssis.expression;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the SSIS expression language. Any text either parses or throws {@link Unsupported}. */
public final class ExpressionParser {
  private static final int DEEPEST = 100;
  private static final int MOST_OPERATORS = 1000;

  /** Infix operators, loosest first. */
  private static final List<Pattern> LEVELS =
      List.of("\\|\\|", "&&", "\\|(?!\\|)", "\\^", "&(?!&)", "[=!]=", "[<>]=?", "[-+]", "[*/%]")
          .stream()
          .map(Pattern::compile)
          .toList();

  private static final Pattern PREFIX = Pattern.compile("[-+!~]");
  private static final Pattern TYPE =
      Pattern.compile(
          "(?i)\\(\\s*(DT_\\w+)\\s*(?:,\\s*(\\d{1,9})\\s*)?(?:,\\s*(\\d{1,9})\\s*)?\\)");
  private static final Pattern HEXADECIMAL = Pattern.compile("(?i)0x([0-9a-f]{1,16})[ul]{0,2}");
  private static final Pattern NUMBER =
      Pattern.compile("(?i)((?:\\d{1,38}(\\.\\d{0,38})?|(\\.\\d{1,38}))(e[-+]?\\d{1,2})?)([ulf]*)");
  private static final Pattern LINEAGE = Pattern.compile("#(\\d+)|#\\{(.*?\\])\\}|#\\{([^}]*)\\}");
  private static final Pattern VARIABLE =
      Pattern.compile("@\\[([^\\]]+)\\]|@([$\\p{L}_][\\p{L}\\d_]*(?:::[\\p{L}\\d_]+)?)");
  private static final Pattern NAME =
      Pattern.compile("\\[([^\\]]+)\\]|([\\p{L}_][\\p{L}\\d_@$#]*)");
  private static final Pattern CHARACTER_CODE = Pattern.compile("x([0-9a-fA-F]{4})");

  private final String text;
  private int position;
  private int depth;
  private int operators;

  private ExpressionParser(String text) {
    this.text = text;
  }

  public static SsisSyntax parse(String text) {
    ExpressionParser parser = new ExpressionParser(text);
    SsisSyntax syntax = parser.conditional();
    parser.skipSpace();
    if (parser.position < text.length()) {
      throw parser.unreadable();
    }
    return syntax;
  }

  private SsisSyntax conditional() {
    descend();
    SsisSyntax syntax = binary(0);
    if (take('?')) {
      SsisSyntax whenTrue = conditional();
      expect(':');
      syntax = new SsisSyntax.Conditional(syntax, whenTrue, conditional());
    }
    depth--;
    return syntax;
  }

  private SsisSyntax binary(int level) {
    if (level == LEVELS.size()) {
      return unary();
    }
    SsisSyntax left = binary(level + 1);
    for (Matcher found = take(LEVELS.get(level)); found != null; found = take(LEVELS.get(level))) {
      if (++operators > MOST_OPERATORS) {
        throw new Unsupported("an expression has more than " + MOST_OPERATORS + " operators");
      }
      left = new SsisSyntax.Binary(found.group(), left, binary(level + 1));
    }
    return left;
  }

  private SsisSyntax unary() {
    Matcher prefix = take(PREFIX);
    if (prefix != null) {
      return new SsisSyntax.Unary(prefix.group(), operand());
    }
    Matcher type = take(TYPE);
    return type == null ? primary() : new SsisSyntax.Cast(type(type), operand());
  }

  private SsisSyntax operand() {
    descend();
    SsisSyntax operand = unary();
    depth--;
    return operand;
  }

  private SsisSyntax primary() {
    if (take('(')) {
      SsisSyntax inner = conditional();
      expect(')');
      return inner;
    }
    if (take('"')) {
      return string();
    }
    Matcher found = take(HEXADECIMAL);
    if (found != null) {
      return constant(new BigInteger(found.group(1), 16).toString(), DataType.INT);
    }
    found = take(NUMBER);
    if (found != null) {
      return number(found);
    }
    found = take(LINEAGE);
    if (found != null) {
      return new SsisSyntax.ColumnReference(captured(found));
    }
    found = take(VARIABLE);
    return found == null ? named() : new SsisSyntax.VariableReference(captured(found));
  }

  private SsisSyntax named() {
    Matcher found = expect(NAME);
    String word = captured(found).toUpperCase(Locale.ROOT);
    boolean bare = found.group(2) != null;
    if (bare && (word.equals("TRUE") || word.equals("FALSE"))) {
      return constant(word, DataType.BOOLEAN);
    }
    Matcher type = word.equals("NULL") ? take(TYPE) : null;
    if (type != null) {
      return new SsisSyntax.Constant(SqlExpression.nullOf(type(type)));
    }
    if (!take('(')) {
      return new SsisSyntax.ColumnReference(captured(take('.') ? expect(NAME) : found));
    }
    List<SsisSyntax> arguments = new ArrayList<>();
    if (!take(')')) {
      do {
        arguments.add(conditional());
      } while (take(','));
      expect(')');
    }
    return new SsisSyntax.Call(word, arguments);
  }

  private static SsisSyntax number(Matcher found) {
    BigDecimal value = new BigDecimal(found.group(1));
    boolean point = found.group(2) != null || found.group(3) != null;
    String suffix = found.group(5).toLowerCase(Locale.ROOT);
    if (found.group(4) != null || suffix.contains("f") || (point && suffix.contains("l"))) {
      return constant(value.toPlainString() + "E0", DataType.DOUBLE);
    }
    if (!point) {
      return constant(value.toPlainString(), DataType.INT);
    }
    int scale = Math.max(1, value.scale());
    return constant(value.setScale(scale).toPlainString(), new DataType(Kind.DECIMAL, 38, scale));
  }

  private static SsisSyntax constant(String sql, DataType type) {
    return new SsisSyntax.Constant(SqlExpression.constant(sql, type));
  }

  private SsisSyntax string() {
    StringBuilder value = new StringBuilder();
    while (position < text.length()) {
      char next = text.charAt(position++);
      if (next == '"') {
        return new SsisSyntax.Text(value.toString());
      }
      value.append(next == '\\' ? escaped() : next);
    }
    throw unreadable();
  }

  private char escaped() {
    Matcher code = CHARACTER_CODE.matcher(text).region(position, text.length());
    if (code.lookingAt()) {
      position = code.end();
      return (char) Integer.parseInt(code.group(1), 16);
    }
    int index = position < text.length() ? "\"\\nrt0abfv".indexOf(text.charAt(position)) : -1;
    if (index < 0) {
      throw unreadable();
    }
    position++;
    return "\"\\\n\r\t\0\007\b\f\013".charAt(index);
  }

  private static DataType type(Matcher found) {
    int first = found.group(2) == null ? 0 : Integer.parseInt(found.group(2));
    int second = found.group(3) == null ? 0 : Integer.parseInt(found.group(3));
    String name = found.group(1);
    return DataType.named(name, first, name.equalsIgnoreCase("DT_DECIMAL") ? first : second);
  }

  private static String captured(Matcher found) {
    int group = 1;
    while (found.group(group) == null) {
      group++;
    }
    return found.group(group);
  }

  private void descend() {
    if (++depth > DEEPEST) {
      throw new Unsupported("an expression nests more than " + DEEPEST + " deep");
    }
  }

  private void skipSpace() {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
  }

  private boolean take(char wanted) {
    skipSpace();
    boolean found = position < text.length() && text.charAt(position) == wanted;
    position += found ? 1 : 0;
    return found;
  }

  private @Nullable Matcher take(Pattern pattern) {
    skipSpace();
    Matcher matcher = pattern.matcher(text).region(position, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    position = matcher.end();
    return matcher;
  }

  private void expect(char wanted) {
    if (!take(wanted)) {
      throw unreadable();
    }
  }

  private Matcher expect(Pattern pattern) {
    Matcher found = take(pattern);
    if (found == null) {
      throw unreadable();
    }
    return found;
  }

  private Unsupported unreadable() {
    return new Unsupported("an expression cannot be read at character " + (position + 1));
  }
}
