package dev.keyway.ssis.model;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How a Windows locale spells numbers and dates.
 *
 * @param id 0 if there is none
 */
public record WindowsLocale(int id) {
  public static final WindowsLocale NONE = new WindowsLocale(0);

  /** The first of the hundred years that two digits mean to SSIS. */
  public static final int FIRST_YEAR = 1930;

  /** The primary languages, in a Windows locale id, that write a decimal comma. */
  private static final Set<Integer> COMMA_LANGUAGES =
      Set.of(
          0x02, 0x03, 0x05, 0x06, 0x07, 0x08, 0x0a, 0x0b, 0x0c, 0x0e, 0x0f, 0x10, 0x13, 0x14, 0x15,
          0x16, 0x18, 0x19, 0x1a, 0x1b, 0x1c, 0x1d, 0x1f, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27,
          0x2a);

  /** Switzerland's and those of Mexico, Central America, Peru and the US, which write a point. */
  private static final Set<Integer> POINT_LOCALES =
      Set.of(2055, 2064, 2058, 4106, 6154, 7178, 10250, 17418, 18442, 19466, 20490, 21514, 22538);

  /** The short date of common locales, by its pattern up to the year. */
  private static final Map<String, Set<Integer>> DATE_LOCALES =
      Map.of(
          "M/d/", Set.of(1033),
          "d/M/",
              Set.of(
                  1034, 1036, 1040, 1046, 1066, 2057, 2058, 2070, 3081, 3082, 5129, 5130, 6153,
                  10250),
          "d.M.", Set.of(1029, 1031, 1035, 1044, 1045, 1049, 1055, 2055, 2064, 3079),
          "d-M-", Set.of(1030, 1043, 16393));

  /** The locale that an element names, or else this one, which it inherits. */
  public WindowsLocale within(Xml element) {
    int own = element.number("LocaleID");
    return own > 0 ? new WindowsLocale(own) : this;
  }

  public boolean hasDecimalComma() {
    return COMMA_LANGUAGES.contains(id & 0x3ff) && !POINT_LOCALES.contains(id);
  }

  public String decimalSeparator() {
    return hasDecimalComma() ? "," : ".";
  }

  /** How it writes a date, with a year of four digits or two. SSIS reads that beside ISO 8601. */
  public Optional<String> dateFormat() {
    return DATE_LOCALES.entrySet().stream()
        .filter(format -> format.getValue().contains(id))
        .map(format -> format.getKey() + "[yyyy][yy]")
        .findFirst();
  }
}
