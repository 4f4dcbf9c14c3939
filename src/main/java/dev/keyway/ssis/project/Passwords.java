package dev.keyway.ssis.project;

import dev.keyway.io.Secret;
import dev.keyway.ssis.model.Unsupported;
import java.util.Locale;
import java.util.regex.Pattern;

/** Recognises passwords, so that none is copied out of a package. */
public final class Passwords {

  private static final Pattern SETTING = Pattern.compile(Secret.NAME + "\\s*=\\s*[^\\s]");
  private static final Pattern CLAUSE =
      Pattern.compile(
          Secret.NAME
              + "(?i)[\\]\"]?[\\s=]+N?'[^']|identified\\s+by\\s"
              + "|openrowset\\s*\\([^)]*'\\s*;\\s*N?'");

  private Passwords() {}

  /** Whether a variable with this name and value holds a password. */
  static boolean heldBy(String name, String value) {
    return Secret.isNamedIn(name) || SETTING.matcher(value).find();
  }

  /** The text, unless it is a connection string with a password. */
  public static String refuseIn(String text) {
    if (SETTING.matcher(text).find()) {
      throw refusal();
    }
    return text;
  }

  /** The statement, unless it spells out a password. */
  public static String refuseInSql(String sql) {
    SqlText.literals(sql).forEach(Passwords::refuseIn);
    if (CLAUSE.matcher(sql).find()) {
      throw refusal();
    }
    return sql;
  }

  /** The setting that reads a value from the environment. */
  static String fromEnvironment(String name) {
    return "${env." + name.toUpperCase(Locale.ROOT) + "}";
  }

  private static Unsupported refusal() {
    return new Unsupported("it spells out a password, which is never copied");
  }
}
