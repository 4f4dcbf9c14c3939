package dev.keyway.io;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection setting that must stay out of job graphs, logs and messages. Its value lives only in
 * the memory of the JVM that made it. What is serialized is a token for that value and, for workers
 * in other JVMs, a recipe in which {@code ${env.NAME}} stands for their own environment.
 */
public final class Secret implements Serializable {
  /** A regular expression for the words that mark a name as a secret's. It ignores case. */
  public static final String NAME = "(?i:passw(?:or[dt]|d)?|passphrase|pwd|secret|token|api_?key)";

  private static final long serialVersionUID = 1L;
  private static final Pattern IN_NAME = Pattern.compile(NAME);
  private static final Pattern ENDING_NAME =
      Pattern.compile(NAME + "(?i:\\w*key)?$|(?i:(^|_)(pw|pass))$");
  private static final Pattern ENVIRONMENT = Pattern.compile("\\$\\{env\\.([^}]+)}");
  private static final int SHORTEST_MASKED_ANYWHERE = 4;
  private static final Map<String, String> VALUES = new ConcurrentHashMap<>();
  private static final Set<String> PASSWORDS = ConcurrentHashMap.newKeySet();

  private final String token = UUID.randomUUID().toString();
  private final @Nullable String recipe;
  private final boolean isPassword;

  private Secret(String text, boolean isPassword) {
    this.isPassword = isPassword;
    boolean spellsPassword =
        passwordsIn(text)
            .anyMatch(password -> !ENVIRONMENT.matcher(password).replaceAll("").isEmpty());
    recipe = spellsPassword ? null : text;
    if (spellsPassword) {
      VALUES.put(token, text);
      passwordsIn(text).forEach(Secret::remember);
    }
  }

  /**
   * A URL, a user or a property, which may contain {@code ${env.NAME}} and {@code password=...}.
   */
  public static Secret setting(String text) {
    return new Secret(text, false);
  }

  /** A password, which may be or contain {@code ${env.NAME}}. */
  public static Secret password(String text) {
    return new Secret(text, true);
  }

  /** A driver's property, which is a password if its name says so. */
  public static Secret property(String name, String text) {
    return new Secret(text, isNamedIn(name));
  }

  /** Whether a name, or any other text, speaks of a password, a secret or a token. */
  public static boolean isNamedIn(String text) {
    return IN_NAME.matcher(text).find();
  }

  /**
   * Whether a parameter, an option or an environment variable is called as passwords are. That is
   * so for {@code db_password}, and not for {@code token_count}.
   */
  public static boolean isCalled(String name) {
    return ENDING_NAME.matcher(name).find();
  }

  /** Masks a value in all later messages, if {@link #isCalled} holds for its name. */
  public static void note(String name, String value) {
    if (isCalled(name)) {
      remember(value);
    }
  }

  /** Whether all of it is a password. */
  public boolean isPassword() {
    return isPassword;
  }

  /** Whether a worker in another JVM can resolve it, because no password is spelled out in it. */
  public boolean isPortable() {
    return recipe != null;
  }

  /** The value, from this JVM's memory and environment. */
  public String reveal() {
    String text = recipe != null ? recipe : VALUES.get(token);
    if (text == null) {
      throw KeywayException.invalid(
          "a password that is written out cannot reach a cluster's workers; write it as ${env.NAME} and set NAME on each of them");
    }
    String value = fill(text);
    // A variable in a password's place is all password, whatever separators it holds.
    Stream.concat(passwordsIn(text).map(Secret::fill), passwordsIn(value))
        .forEach(Secret::remember);
    return value;
  }

  private static String fill(String text) {
    return ENVIRONMENT
        .matcher(text)
        .replaceAll(name -> Matcher.quoteReplacement(environment(name.group(1))));
  }

  /** An environment variable that must be set. */
  public static String environment(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw KeywayException.invalid("the environment variable " + name + " is not set");
    }
    note(name, value);
    return value;
  }

  private static void remember(String password) {
    if (password.length() >= SHORTEST_MASKED_ANYWHERE && !password.contains("${env.")) {
      PASSWORDS.add(password);
    }
  }

  private Stream<String> passwordsIn(String text) {
    return isPassword ? Stream.of(text) : PasswordPlaces.IN_SETTING.find(text);
  }

  /** Text without the passwords that this JVM has met, or any that it spells as a URL would. */
  public static String redact(String text) {
    return PasswordPlaces.IN_MESSAGE.mask(maskKnown(text));
  }

  /** What a message may show of a URL: where it leads, without its user-info and settings. */
  public static String address(String url) {
    return PasswordPlaces.IN_SETTING
        .mask(maskKnown(url))
        .replaceFirst("(://)[^/?;]*@", "$1")
        .replaceFirst("(:oracle:\\w+:)[^@]*@", "$1@")
        .replaceFirst("(?s)(?:[?;]|[:(,][\\w.]+=).*", "");
  }

  private static String maskKnown(String text) {
    String masked = text;
    for (String password :
        PASSWORDS.stream().sorted(Comparator.comparingInt(String::length).reversed()).toList()) {
      masked = masked.replace(password, PasswordPlaces.MASK);
    }
    return masked;
  }

  @Override
  public String toString() {
    return PasswordPlaces.MASK;
  }
}
