package dev.keyway.io;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds passwords by where they stand in a URL. */
enum PasswordPlaces {
  /** In text that is one URL or property, where only the URL's own separator ends a password. */
  IN_SETTING("", ""),

  /** In a message, where a URL has words after it, and a masked password ends with its mask. */
  IN_MESSAGE("\\s", "\\*{4}(?=[)\\]\"',:.]*+(?:\\s|$))|");

  static final String MASK = "****";
  private static final int USER_INFO = 1;

  private final Pattern pattern;

  PasswordPlaces(String end, String masked) {
    String name = Secret.NAME + "\\s*=\\s*(" + masked;
    String prefix = "[\\w.-]{0,40}";
    String braced = "\\{(?:[^}]|}})*+}(?![^;\\s)])|";
    // In host:5432/db?user=me@corp, the colon starts a port and the @ belongs to a setting.
    String user = "://[^/:@;?\\[\\s]*+:(?!(?:\\d++|\\$\\{[^}]*+})[/;?,][^@]*=)";
    String toLastAt = "([^@" + end + "]*+(?:@(?![^@]*[?;][\\w.]++=)[^@" + end + "]*+(?=@))*+)@";
    pattern =
        Pattern.compile(
            String.join(
                "|",
                "(?:" + user + "|:oracle:\\w++:[^/@\\s]++/)" + toLastAt,
                "[?&]" + prefix + name + "[^&" + end + "]+)",
                ";" + prefix + name + braced + "[^;\\r\\n]+)",
                "[(,]" + prefix + name + "[^,)" + end + "]+)",
                name + braced + "[^;" + end + "]+)"),
            Pattern.CASE_INSENSITIVE);
  }

  /**
   * The passwords in a text. One before an {@code @} also comes in pieces, since a driver may cut
   * it up and quote a piece as a host or a port.
   */
  Stream<String> find(String text) {
    return pattern
        .matcher(text)
        .results()
        .flatMap(
            found -> {
              String password = found.group(group(found));
              return group(found) == USER_INFO
                  ? Stream.concat(Stream.of(password), Stream.of(password.split("[/@?;]", -1)))
                  : Stream.of(password);
            });
  }

  String mask(String text) {
    return pattern
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    text.substring(found.start(), found.start(group(found)))
                        + MASK
                        + text.substring(found.end(group(found)), found.end())));
  }

  private static int group(MatchResult found) {
    return IntStream.rangeClosed(1, found.groupCount())
        .filter(group -> found.start(group) >= 0)
        .findFirst()
        .orElseThrow();
  }
}
