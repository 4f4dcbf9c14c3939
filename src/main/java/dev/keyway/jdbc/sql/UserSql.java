package dev.keyway.jdbc.sql;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One statement, condition or expression that a user wrote, with {@code :name} parameters. */
public final class UserSql {
  private static final Pattern SPLICE = Pattern.compile("\\$\\{([^}]{1,200})}");

  /** The keywords that usually start a batch. Any other first word is a procedure's name. */
  private static final Pattern BATCH_START =
      Pattern.compile(
          "(?i)SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|DECLARE|SET|IF|WHILE|BEGIN|CREATE|ALTER|DROP|TRUNCATE|USE|PRINT|COMMIT|ROLLBACK|SAVE");

  private final List<SqlToken> tokens;
  private final List<SqlToken> words;
  private final SqlSyntax syntax;

  private UserSql(List<SqlToken> tokens, SqlSyntax syntax) {
    int end = tokens.size();
    while (end > 0 && tokens.get(end - 1).isBlank()) {
      end--;
    }
    this.tokens = tokens.subList(0, end);
    this.syntax = syntax;
    words = tokens.stream().flatMap(token -> token.words(syntax)).toList();
  }

  /** The statements of a script. */
  public static List<UserSql> all(String sql, SqlSyntax syntax) {
    String text = sql.startsWith("\uFEFF") ? sql.substring(1) : sql;
    return StatementSplitter.split(SqlToken.scan(text, syntax), syntax).stream()
        .map(statement -> new UserSql(statement, syntax))
        .filter(statement -> !statement.words.isEmpty())
        .toList();
  }

  /**
   * Text that must not hold several statements.
   *
   * @param setting what a message calls it
   */
  public static UserSql one(String setting, String sql, SqlSyntax syntax) {
    List<UserSql> statements = all(sql, syntax);
    if (statements.size() != 1) {
      throw KeywayException.invalid(
          statements.isEmpty()
              ? setting + " is empty; write its SQL"
              : setting
                  + " holds "
                  + statements.size()
                  + " statements; keep one, and move the others to before or after");
    }
    return statements.get(0);
  }

  /** A condition with its variables bound, or null if there is none. */
  public static @Nullable Sql condition(
      @Nullable String where, SqlSyntax syntax, Variables variables) {
    return where == null ? null : one("where", where, syntax).bind(variables);
  }

  /** The same, with the name that a variable holds in place of each {@code IDENTIFIER(:name)}. */
  public UserSql withNames(Variables variables) {
    return new UserSql(VariableNames.fill(tokens, syntax, variables), syntax);
  }

  /** The parameters' names, once for each time that they occur. */
  public List<String> parameters() {
    return words.stream()
        .filter(token -> token.kind() == SqlToken.Kind.PARAMETER)
        .map(token -> token.text().substring(1))
        .toList();
  }

  public Sql bind(Variables variables) {
    return bind(variables, variables::require);
  }

  /** Binds each parameter to what a function gives for its name. */
  public Sql bind(Variables variables, Function<String, Value> values) {
    List<Object> pieces = new ArrayList<>();
    for (SqlToken token : tokens) {
      refuseSplice(token, variables);
      if (token.kind() == SqlToken.Kind.PARAMETER) {
        pieces.add(values.apply(token.text().substring(1)));
      } else {
        pieces.add(
            token.is("?") && syntax.has(DialectFeature.QUESTION_MARK_OPERATORS)
                ? "??"
                : token.text());
      }
    }
    return Sql.join("", pieces);
  }

  /** Inside quotes, only the name of a variable is taken for an attempt to splice it. */
  private static void refuseSplice(SqlToken token, Variables variables) {
    boolean quoted =
        token.kind() == SqlToken.Kind.LITERAL || token.kind() == SqlToken.Kind.QUOTED_NAME;
    if (token.is("${")
        || (quoted
            && SPLICE
                .matcher(token.text())
                .results()
                .map(found -> found.group(1))
                .anyMatch(name -> name.startsWith("env.") || variables.find(name) != null))) {
      throw KeywayException.invalid(
          "${...} is not filled in inside SQL; write :name, without quotes, and the value is bound");
    }
  }

  /** Whether it has this word, or this name in quotes. */
  public boolean mentions(String name) {
    return words.stream()
        .anyMatch(
            word ->
                word.is(name)
                    || (word.isName() && word.text().equalsIgnoreCase(syntax.quote(name))));
  }

  public boolean startsWith(String... keywords) {
    return words.get(0).is(keywords);
  }

  /** Whether one of these keywords occurs outside all parentheses. */
  public boolean hasClause(String... keywords) {
    int depth = 0;
    for (SqlToken word : words) {
      depth += word.is("(") ? 1 : word.is(")") ? -1 : 0;
      if (depth == 0 && word.is(keywords)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it calls a procedure. A batch may do so anywhere, or start with a procedure's name. */
  public boolean callsProcedure() {
    if (!syntax.has(DialectFeature.BATCHES)) {
      return startsWith("CALL", "EXEC", "EXECUTE", "{");
    }
    return hasClause("EXEC", "EXECUTE")
        || startsWith("{")
        || (words.get(0).isName() && !BATCH_START.matcher(words.get(0).text()).matches());
  }

  /** Whether it is one query, which changes nothing. */
  public boolean onlyReads() {
    SqlToken first = words.get(startsWith(";") && words.size() > 1 ? 1 : 0);
    return first.is("SELECT", "WITH", "(")
        && !hasClause(
            "INTO",
            "INSERT",
            "UPDATE",
            "DELETE",
            "MERGE",
            "EXEC",
            "EXECUTE",
            "CREATE",
            "ALTER",
            "DROP",
            "TRUNCATE");
  }

  /** Whether it is or calls procedural code, which can do more than its text shows. */
  public boolean runsCode() {
    return syntax.has(DialectFeature.BATCHES)
        ? callsProcedure() || hasClause("ROLLBACK", "CATCH")
        : callsProcedure() || startsWith("BEGIN", "DECLARE", "DO");
  }

  /** Whether running it commits the open transaction. */
  public boolean commits() {
    boolean isDdl =
        startsWith(
            "CREATE",
            "ALTER",
            "DROP",
            "TRUNCATE",
            "RENAME",
            "GRANT",
            "REVOKE",
            "ANALYZE",
            "OPTIMIZE",
            "COMMENT");
    boolean isExempt =
        syntax.has(DialectFeature.TEMPORARY_DDL_KEEPS_TRANSACTION) && hasClause("TEMPORARY");
    boolean startsAnother =
        syntax.has(DialectFeature.BEGIN_COMMITS)
            && startsWith("START", "BEGIN", "LOCK")
            && !hasClause("ATOMIC");
    return startsWith("END")
        || startsAnother
        || (hasClause("COMMIT") && !startsWith("CREATE", "ALTER", "DECLARE"))
        || (isDdl && !isExempt && syntax.has(DialectFeature.DDL_COMMITS));
  }

  /**
   * Whether it takes back the whole open transaction and reports no error. A batch for SQL Server
   * holds many statements, and names a savepoint without TO.
   */
  public boolean rollsBack() {
    return syntax.has(DialectFeature.BATCHES)
        ? hasClause("ROLLBACK")
            && !startsWith("CREATE", "ALTER")
            && !hasClause("SAVE", "THROW", "RAISERROR")
        : startsWith("ROLLBACK", "ABORT") && !hasClause("TO");
  }

  /** The table that an INSERT, UPDATE, DELETE or MERGE changes, as it is written, or null. */
  public @Nullable String target() {
    int at = 1;
    while (at < words.size()
        && words.get(at).is("INTO", "FROM", "ONLY", "IGNORE", "OR", "REPLACE")) {
      at++;
    }
    return startsWith("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE")
            && at < words.size()
            && words.get(at).isName()
        ? dottedName(at)
        : null;
  }

  /** The names in its FROM clauses, as they are written. */
  public List<String> tables() {
    List<String> tables = new ArrayList<>();
    BitSet inFrom = new BitSet();
    int depth = 0;
    boolean expected = false;
    for (int at = 0; at < words.size(); at++) {
      SqlToken word = words.get(at);
      if (word.is("FROM", "JOIN", "TABLE")) {
        inFrom.set(depth);
        expected = true;
      } else if (word.is("(")) {
        inFrom.set(++depth, expected);
      } else if (word.is(
          "SELECT", "WHERE", "GROUP", "ORDER", "HAVING", "WINDOW", "WITH", "VALUES")) {
        inFrom.set(depth, inFrom.get(depth) && word.is("WITH") && !expected);
        expected = false;
      } else if (!word.is("ONLY")) {
        if (expected && word.isName()) {
          tables.add(dottedName(at));
        }
        depth = Math.max(0, word.is(")") ? depth - 1 : depth);
        expected = word.is(",") && inFrom.get(depth);
      }
    }
    return tables;
  }

  private String dottedName(int start) {
    StringBuilder name = new StringBuilder(words.get(start).text());
    for (int at = start + 1;
        at + 1 < words.size() && words.get(at).is(".") && words.get(at + 1).isName();
        at += 2) {
      name.append('.').append(words.get(at + 1).text());
    }
    return name.toString();
  }
}
