package dev.keyway.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/**
 * Loads the classes that runs usually need, by running a small pipeline on an in-memory database.
 * {@link ClassArchive} records them.
 */
final class WarmUp {
  private static final Pattern LOADED_WHOLE = Pattern.compile("(keyway|postgresql)-.*\\.jar");
  private static final String PIPELINE =
      """
      params:
        since: {type: date, default: 2024-01-01}
      connections:
        db: {url: "jdbc:h2:mem:warm;DB_CLOSE_DELAY=-1"}
      before:
        - connection: db
          sql: CREATE TABLE member (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code varchar(9))
      references:
        members: {connection: db, table: member}
        rates: {file: rows.csv, types: {day: date}}
      steps:
        - read: {file: rows.csv, types: {amount: "decimal(9,2)"}}
        - lookup: {from: members, match: code, take: id, missing: insert}
        - lookup: {from: rates, match: [code, day > day], take: {rate: amount}, missing: keep, defaults: {rate: 1}}
        - filter: day >= :since
        - derive: {total: amount * 2}
        - write: {file: out.csv}
        - aggregate: {by: id, compute: {total: SUM(total)}}
        - write: {connection: db, table: totals, create: true}
      """;

  private WarmUp() {}

  /** Takes an empty folder to work in, then options for the run. */
  public static void main(String[] args) throws IOException {
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, 0)) {
      if (LOADED_WHOLE.matcher(new File(entry).getName()).matches()) {
        try (JarFile jar = new JarFile(entry)) {
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class"))
              .forEach(WarmUp::load);
        }
      }
    }
    Files.writeString(Path.of(args[0], "rows.csv"), "code,day,amount\né,2024-01-01,1.50\n");
    Path pipeline = Files.writeString(Path.of(args[0], "pipeline.yaml"), PIPELINE);
    Keyway.main(
        Stream.concat(Stream.of("run", pipeline.toString()), Arrays.stream(args).skip(1))
            .toArray(String[]::new));
  }

  private static void load(String entry) {
    try {
      Class.forName(
          entry.replace(".class", "").replace('/', '.'), false, WarmUp.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      // The archive does without it.
    }
  }
}
