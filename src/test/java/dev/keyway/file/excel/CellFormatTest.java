package dev.keyway.file.excel;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.TextFormat;
import dev.keyway.file.spi.NativeSpelling;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellFormatTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      General                       | 1.1000000000000001  | false | 1.1
      General                       | 1234567890123456789 | false | 1234567890123456789
      General                       | -0                  | false | 0
      0.00E+00                      | 1.5E-7              | false | 0.00000015
      0%                            | 0.15                | false | 0.15
      0 "days"                      | 3                   | false | 3
      [Red]00000_)                  | -42                 | false | -00042
      000.0                         | 7.25                | false | 007.25
      [$-409]d\\-mmm\\-yy;@         | 45351               | false | 2024-02-29
      mmmm                          | 43889               | true  | 2024-02-29
      yyyy-mm-dd                    | 0                   | true  | 1904-01-01
      yyyy-mm-dd                    | 59                  | false | 1900-02-28
      yyyy-mm-dd                    | 60                  | false |
      yyyy-mm-dd                    | 61                  | false | 1900-03-01
      yyyy-mm-dd                    | 20240229            | false |
      yyyy-mm-dd hh:mm:ss.000       | 45351.999999999     | false | 2024-03-01T00:00:00
      h:mm AM/PM                    | 0.57291666666666663 | true  | 13:45:00
      mm:ss.0                       | 0.0000173611111     | false | 00:00:01.5
      [h]:mm                        | 1.5                 | false | 36:00:00
      """)
  void spellsAStoredNumber(String code, String stored, boolean is1904, String expected) {
    assertThat(
        CellFormat.of(164, code).spell(stored, is1904, new NativeSpelling(TextFormat.STANDARD)),
        is(expected));
  }
}
