package dev.keyway.expression.function;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinearPatternTest {
  private static final int FLAGS = Pattern.UNICODE_CHARACTER_CLASS;
  private static final String[] CHARACTERS = {
    "a", "b", "A", "é", "É", "1", "٣", " ", "\n", "\r", "-", "]", ".", "😀"
  };

  @ParameterizedTest
  @ValueSource(
      strings = {
        "^(\\w|\\s)*$",
        "(?i)(é|[^a-b&&[^\\n]])+?(?<rest>\\d{1,2}|\\.)",
        "[]a]\\x2d|\\b(.)\\u0062*\\z",
        "(?:😀|\\p{Lu}){2,}|a$"
      })
  void findsWhatJavaFinds(String pattern) {
    Pattern java = Pattern.compile(pattern, FLAGS);
    LinearPattern search = new LinearPattern(pattern, FLAGS, false);
    LinearPattern test = new LinearPattern(pattern, FLAGS, true);
    Random random = new Random(1);
    int compared = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          random
              .ints(random.nextInt(6), 0, CHARACTERS.length)
              .mapToObj(n -> CHARACTERS[n])
              .collect(Collectors.joining());
      Matcher expected = java.matcher(text);
      boolean isFound = expected.find();
      if (test.forText(text) != null) {
        assertThat(text, test.forText(text).matcher(text).find(), is(isFound));
      }
      if (search.forText(text) != null) {
        com.google.re2j.Matcher actual = search.forText(text).matcher(text);
        assertThat(text, actual.find(), is(isFound));
        for (int group = 0; isFound && group <= expected.groupCount(); group++) {
          assertThat(text, actual.group(group), is(expected.group(group)));
        }
        compared++;
      }
    }
    assertThat(compared, greaterThan(5000));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a(?=b)",
        "(a)\\1",
        "a*+b",
        "(?>a)",
        "(?m)^a",
        "\\Qa\\E",
        "((a{1000}){1000}){1000}",
        "a{2000}"
      })
  void leavesToJavaWhatRe2Lacks(String pattern) {
    assertThat(new LinearPattern(pattern, FLAGS, true).forText("a") == null, is(true));
  }
}
