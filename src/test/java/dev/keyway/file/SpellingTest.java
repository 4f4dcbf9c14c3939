package dev.keyway.file;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Type;
import dev.keyway.io.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a file may spell numbers and dates without a setting. */
class SpellingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "dd-MMM-yy, 1970, 03-FEB-85, 1985-02-03T00:00:00",
    "dd-MMM-yy, 1970, 03-FEB-69, 2069-02-03T00:00:00",
    "ddMMyy, 1930, 030269, 1969-02-03T00:00:00",
    "[d/M/yyyy][d/M/yy], 1970, 3/2/99, 1999-02-03T00:00:00",
    "M/d/yyyy, 1970, 3/4/2024 12:05:00 AM, 2024-03-04T00:05:00",
    "M/d/yyyy, 1970, 3/4/2024 13:05, 2024-03-04T13:05:00"
  })
  void followsADateFormat(String pattern, String firstYear, String written, String expected)
      throws IOException {
    Path path = Files.writeString(folder.resolve("a.csv"), "a\n" + written);
    Source source =
        TestFiles.open(
            path,
            s ->
                s.set("date_format", pattern)
                    .set("first_year", firstYear)
                    .set("types", "a", "timestamp"));
    assertThat(TestFiles.rows(source, 0), is(List.of("2 [" + expected + "]")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      decimal   | (1,234.50)        | [-1234.50]
      decimal   | 20.25-            | [-20.25]
      decimal   | １２．５          | [12.5]
      decimal   | 1\u00A0234\u00A0  | [1234]
      decimal   | 3.000             | [3.000]
      decimal   | (-5)              | column "a": "(-5)" is not a number
      double    | -inf              | [-Infinity]
      int       | 3.0               | [3]
      int       | 0.000             | [0]
      int       | 3.000             | column "a": "3.000" is not a number as written; set the file's decimal_separator to "," or ".", whichever it uses
      int       | 4.00638E+12       | column "a": "4.00638E+12" has lost its last digits, as when a spreadsheet saves a long number; export the column as text, or declare it double if it is no exact number
      decimal   | 4E+12             | column "a": "4E+12" has lost its last digits, as when a spreadsheet saves a long number; export the column as text, or declare it double if it is no exact number
      int       | 4.006381333931E+12 | [4006381333931]
      int       | 2.5e+07           | [25000000]
      double    | 4.00638E+12       | [4006380000000]
      time      | 12:05 am          | [00:05:00]
      timestamp | 2024-03-04 1:05:09.5\u202FPM | [2024-03-04T13:05:09.5]
      timestamp | Mar  4 2024  1:05PM | [2024-03-04T13:05:00]
      date      | 4 Mar 2024        | [2024-03-04]
      date      | 04-MAR-2024       | [2024-03-04]
      timestamp | May 4, 2024 13:05 | [2024-05-04T13:05:00]
      date      | 04-Mar-24         | column "a": "04-Mar-24" is not a date such as 2024-12-31; if the file spells dates otherwise, set its date_format, such as dd/MM/yyyy
      """)
  void readsOnlyWhatHasOneMeaning(String type, String written, String expected) throws IOException {
    Path path = Files.writeString(folder.resolve("a.csv"), "a\n\"" + written + "\"\n");
    assertThat(
        TestFiles.rows(TestFiles.open(path, s -> s.types = Map.of("a", Type.parse(type))), 0),
        is(List.of("2 " + expected)));
  }
}
