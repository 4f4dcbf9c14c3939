package dev.keyway.file.delimited;

import dev.keyway.data.KeywayException;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.text.TextLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the delimiter and the header of a delimited file, from its first lines. */
final class DelimitedLayout {
  private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|");

  /** What stands between two names of a header, if it is neither a space nor a quote. */
  private static final Pattern SIGNS =
      Pattern.compile("(?<![,;\\t|~^*#:])[,;\\t|~^*#:]++(?=.)(?<=..)", Pattern.DOTALL);

  private DelimitedLayout() {}

  static TextLayout read(TextFile file, FileSettings settings) throws IOException {
    Optional<String> declared = settings.find(DelimitedFormat.DELIMITER);
    List<DelimitedSample> samples = new ArrayList<>();
    for (String delimiter : declared.map(List::of).orElse(DELIMITERS)) {
      samples.add(new DelimitedSample(file, settings, delimiter));
    }
    String announced = samples.get(0).announced();
    if (declared.isEmpty() && !announced.isEmpty() && !DELIMITERS.contains(announced)) {
      samples.add(new DelimitedSample(file, settings, announced));
    }
    DelimitedSample chosen = choose(file, samples);
    TextLayout layout = chosen.layout();
    if (layout.names().stream().anyMatch(name -> name.indexOf(0) >= 0)) {
      throw KeywayException.invalid(
          file.path()
              + ": the header holds NUL bytes, so this is not "
              + file.charset()
              + " text; set the file's encoding, such as UTF-16LE");
    }
    if (declared.isEmpty() && !chosen.isAnnounced()) {
      checkIsNotLonger(file, chosen);
    }
    boolean headerIsGuessed =
        settings.get(FileOptions.HEADER_ROW) == 0 && settings.get(FileOptions.COLUMNS).isEmpty();
    if (headerIsGuessed
        && (layout.names().size() == 1
            ? samples.stream().anyMatch(DelimitedSample::endsInWiderRows)
            : chosen.fitsNoRow())) {
      throw KeywayException.invalid(
          "%s, line %s: the header %s does not fit the rows below it. If a title stands above the header, set header_row; otherwise check the delimiter"
              .formatted(
                  file.path(),
                  layout.headerLine(),
                  KeywayException.quote(String.join(chosen.delimiter(), layout.names()))));
    }
    return layout;
  }

  /** The delimiter that cuts the header, and where several do, the one that the rows bear out. */
  private static DelimitedSample choose(TextFile file, List<DelimitedSample> samples) {
    Comparator<DelimitedSample> merit =
        Comparator.comparing(DelimitedSample::isAnnounced)
            .thenComparing(sample -> sample.headerFields() > 1)
            .thenComparing(sample -> !sample.hasStrayQuote())
            .thenComparingLong(DelimitedSample::fittingRows)
            .thenComparingInt(DelimitedSample::headerFields);
    List<DelimitedSample> ranked = samples.stream().sorted(merit.reversed()).toList();
    DelimitedSample best = ranked.get(0);
    if (best.headerFields() <= 1 && !best.isAnnounced()) {
      return samples.get(0);
    }
    if (ranked.size() > 1 && merit.compare(best, ranked.get(1)) == 0) {
      throw KeywayException.invalid(
          "%s: both %s and %s could separate its columns; set delimiter"
              .formatted(
                  file.path(),
                  KeywayException.quote(best.delimiter()),
                  KeywayException.quote(ranked.get(1).delimiter())));
    }
    return best;
  }

  /** Refuses a header that has the same run of signs, such as ;; or ~|~, between all its names. */
  private static void checkIsNotLonger(TextFile file, DelimitedSample sample) {
    List<String> runs =
        SIGNS
            .matcher(sample.header())
            .results()
            .map(MatchResult::group)
            .filter(run -> run.contains(sample.delimiter()))
            .distinct()
            .toList();
    String run = runs.size() == 1 ? runs.get(0) : "";
    if (run.length() > 1 && new StringBuilder(run).reverse().toString().equals(run)) {
      throw KeywayException.invalid(
          "%s: both %s and %s could separate the names of its header; set delimiter, and header_row if a title stands above the header"
              .formatted(
                  file.path(),
                  KeywayException.quote(run),
                  KeywayException.quote(sample.delimiter())));
    }
  }
}
