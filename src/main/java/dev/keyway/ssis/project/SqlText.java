package dev.keyway.ssis.project;

import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.Unsupported;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The little that the import has to see in an author's SQL. Its words are never rewritten. */
public final class SqlText {
  private static final int TAB = 4;
  private static final String PART = "(?:\\[[^\\]]++\\]|\"[^\"]++\"|[\\p{L}_][\\p{L}\\d_$#@]*+)";
  private static final String TABLE = PART + "(?:\\." + PART + ")?";
  private static final Pattern WIDE_SPACE = Pattern.compile("[\\p{Zs}\\x{200B}&&[^ ]]");
  private static final Pattern NAME_PART = Pattern.compile(PART);
  private static final Pattern PLAIN_SELECT =
      Pattern.compile(
          "(?i)select\\s*+(\\*|%s(?:\\s*+,\\s*+%s)*+)\\s*+from\\s*+(%s)"
              .formatted(PART, PART, TABLE));
  private static final Pattern FIRST_TABLE = Pattern.compile("(?i)\\bfrom\\s++(" + TABLE + ")");
  private static final Pattern SELECT_LIST =
      Pattern.compile(
          "(?is)\\s*select\\b(?:\\s*distinct\\b)?(?:\\s*top\\b\\s*(?:\\d+|_+))?([^;]*?)(\\b(?:from|where|union|order)\\b[^;]*)?");
  private static final Pattern NAMED_COLUMN =
      Pattern.compile("(?is)(?:(?:%s\\.)*+|.*\\bas\\s++)(%s)".formatted(PART, PART));
  private static final Pattern CLEAR =
      Pattern.compile(
          "(?i)\\G(?:[\\s;]|\\bgo\\b)*+((truncate\\s+table|delete(?:\\s+from)?)\\s*+(%s))"
              .formatted(TABLE));

  private SqlText() {}

  /** A statement that empties a table. */
  public record Clear(String sql, String table, boolean truncates) {}

  /**
   * The SQL with Unix line ends, no spaces before them, no tabs and no final semicolon. A no-break
   * space or its like, which only SQL Server takes for a space, becomes a plain one.
   */
  public static String tidy(String sql) {
    String text = withPlainSpaces(sql).replace("\r\n", "\n").strip();
    String code = code(text);
    StringBuilder tidy = new StringBuilder();
    int kept = 0;
    for (int i = 0; i < text.length(); i++) {
      if (code.charAt(i) == '\n') {
        tidy.setLength(kept);
      }
      if (text.charAt(i) == '\t' && code.charAt(i) != '\'') {
        tidy.append(" ".repeat(TAB - (tidy.length() - tidy.lastIndexOf("\n") - 1) % TAB));
      } else {
        tidy.append(text.charAt(i));
      }
      if (code.charAt(i) == '\'' || (text.charAt(i) != ' ' && text.charAt(i) != '\t')) {
        kept = tidy.length();
      }
    }
    // SQL Server insists on the semicolon after a MERGE.
    if (code.endsWith(";") && !Pattern.compile("(?i)\\bmerge\\b").matcher(code).find()) {
      tidy.setLength(tidy.length() - 1);
    }
    return tidy.toString().strip();
  }

  private static String withPlainSpaces(String sql) {
    char[] text = sql.toCharArray();
    WIDE_SPACE.matcher(code(sql)).results().forEach(space -> text[space.start()] = ' ');
    return new String(text);
  }

  /** The SQL at the same length, with comments as spaces and quoted text as apostrophes. */
  static String code(String sql) {
    return blank(sql, true);
  }

  /** The SQL at the same length, with comments as spaces, and quoted text hidden or left. */
  private static String blank(String sql, boolean hidesQuoted) {
    char[] text = sql.toCharArray();
    for (SqlScanner.Span span : SqlScanner.T_SQL.spans(sql)) {
      boolean isComment = span.kind() == SqlScanner.Kind.COMMENT;
      if (isComment || hidesQuoted) {
        Arrays.fill(text, span.start(), span.end(), isComment ? ' ' : '\'');
      }
    }
    return new String(text);
  }

  /** The SQL's strings and comments. */
  static List<String> literals(String sql) {
    return SqlScanner.T_SQL.spans(sql).stream()
        .filter(span -> span.kind() != SqlScanner.Kind.QUOTED_NAME)
        .map(span -> sql.substring(span.start(), span.end()))
        .toList();
  }

  public static int placeholders(String sql) {
    return (int) code(sql).chars().filter(character -> character == '?').count();
  }

  /** Replaces each {@code ?}, in order. */
  public static String bind(String sql, List<String> values) {
    if (placeholders(sql) != values.size()) {
      throw new Unsupported(
          "its SQL has %s parameters, and %s are mapped"
              .formatted(placeholders(sql), values.size()));
    }
    List<String> left = new ArrayList<>(values);
    return replace(sql, Pattern.compile("\\?"), found -> left.remove(0));
  }

  /** Replaces each {@code @name} that the map, which ignores case, has a value for. */
  public static String bind(String sql, Map<String, String> values) {
    return replace(
        sql,
        Pattern.compile("(?<![@\\w])@(\\w+)"),
        found -> values.getOrDefault(found.group(1), found.group()));
  }

  private static String replace(
      String sql, Pattern pattern, Function<MatchResult, String> replacement) {
    StringBuilder result = new StringBuilder();
    Matcher found = pattern.matcher(code(sql));
    int copied = 0;
    while (found.find()) {
      result.append(sql, copied, found.start()).append(replacement.apply(found));
      copied = found.end();
      if (copied < sql.length() && Character.isLetterOrDigit(sql.charAt(copied))) {
        result.append(' ');
      }
    }
    return result.append(sql, copied, sql.length()).toString();
  }

  /** The table of {@code SELECT * FROM table}. */
  public static Optional<String> wholeTable(String sql) {
    Matcher found = PLAIN_SELECT.matcher(sql);
    return found.matches() && found.group(1).equals("*") ? plainTable(sql) : Optional.empty();
  }

  /** The table of a query that only lists columns of it. */
  public static Optional<String> plainTable(String sql) {
    Matcher found = PLAIN_SELECT.matcher(sql);
    boolean distinct = Pattern.compile("(?i)select\\s*distinct").matcher(sql).lookingAt();
    return found.matches() && !distinct ? Optional.of(table(found.group(2))) : Optional.empty();
  }

  /** The last part of the name of the first table that a query reads, to name it after. */
  public static String subject(String sql) {
    Matcher found = FIRST_TABLE.matcher(sql);
    return found.find() ? tableName(found.group(1)) : "";
  }

  /** A table's name without needless quotes. */
  public static String table(String name) {
    return NAME_PART
        .matcher(name.strip())
        .replaceAll(
            part -> {
              String bare = unquoted(part.group());
              return Matcher.quoteReplacement(SqlExpression.isWord(bare) ? bare : part.group());
            });
  }

  /** A table's name without its schema. */
  public static String tableName(String table) {
    List<String> parts = parts(table);
    return parts.isEmpty() ? table : parts.get(parts.size() - 1);
  }

  public static boolean sameTable(String a, String b) {
    return qualified(a).equals(qualified(b));
  }

  private static String qualified(String table) {
    List<String> parts = parts(table);
    return ((parts.size() == 1 ? "dbo." : "") + String.join(".", parts)).toLowerCase(Locale.ROOT);
  }

  static List<String> parts(String table) {
    return NAME_PART.matcher(table).results().map(part -> unquoted(part.group())).toList();
  }

  private static String unquoted(String part) {
    return part.startsWith("[") || part.startsWith("\"")
        ? part.substring(1, part.length() - 1)
        : part;
  }

  /**
   * Whether the SQL might touch the table: it names it, calls a procedure or has a variable name.
   */
  public static boolean mayTouch(String sql, String table) {
    return Pattern.compile(
            "(?iu)(?<!\\w)("
                + Pattern.quote(tableName(table))
                + "|exec|execute|call|identifier)(?!\\w)")
        .matcher(sql)
        .find();
  }

  /** The script's statements if every one of them empties a table; otherwise none. */
  public static List<Clear> clears(String script) {
    String sql = blank(script, false);
    List<Clear> clears = new ArrayList<>();
    Matcher found = CLEAR.matcher(sql);
    int end = 0;
    while (found.find()) {
      boolean truncates = found.group(2).toLowerCase(Locale.ROOT).startsWith("truncate");
      clears.add(new Clear(found.group(1), found.group(3), truncates));
      end = found.end();
    }
    return sql.substring(end).matches("(?i)(?:[\\s;]|\\bgo\\b)*+") ? clears : List.of();
  }

  /** Whether it is one query, which changes nothing. */
  public static boolean isQuery(String sql) {
    return code(sql).matches("(?is)[\\s;]*(select|with)\\b[^;]*")
        && !hasWord(code(sql), "into|insert|update|delete|merge|exec|execute|go");
  }

  /** Whether T-SQL takes it as a subquery, which has no WITH, and an ORDER BY only for a TOP. */
  public static boolean canBeSubquery(String sql) {
    String outer = outermost(sql);
    return isQuery(sql)
        && outer.matches("(?is)\\s*select\\b.*")
        && (!hasWord(outer, "order") || hasWord(outer, "top"));
  }

  /** Whether the script is one batch, without a call in ODBC's braces. */
  public static boolean isPlainBatch(String sql) {
    return !hasWord(code(sql), "go") && !code(sql).contains("{");
  }

  private static boolean hasWord(String code, String words) {
    return Pattern.compile("(?i)\\b(" + words + ")\\b").matcher(code).find();
  }

  /** The SQL's code at the same length, with what stands in parentheses as underscores. */
  private static String outermost(String sql) {
    String code = code(sql);
    StringBuilder outer = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < code.length(); i++) {
      char next = code.charAt(i);
      depth += next == '(' ? 1 : 0;
      outer.append(depth == 0 ? next : '_');
      depth -= next == ')' ? 1 : 0;
    }
    return outer.toString();
  }

  /**
   * The name of each column that a single SELECT lists, or "" for one without; none if they cannot
   * be seen.
   */
  public static List<String> selectedColumns(String sql) {
    Matcher list = SELECT_LIST.matcher(outermost(sql));
    if (!list.matches() || Pattern.compile("(^|[,.])\\s*\\*").matcher(list.group(1)).find()) {
      return List.of();
    }
    String text = blank(sql, false);
    List<String> names = new ArrayList<>();
    int start = list.start(1);
    for (String item : list.group(1).split(",", -1)) {
      Matcher named = NAMED_COLUMN.matcher(text.substring(start, start + item.length()).strip());
      names.add(named.matches() ? unquoted(named.group(1)) : "");
      start += item.length() + 1;
    }
    return names;
  }
}
