package dev.keyway.pipeline.plan;

import dev.keyway.data.Variables;
import dev.keyway.file.FileFingerprint;
import dev.keyway.file.FileSource;
import dev.keyway.file.ReferenceCache;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.FileShapes;
import dev.keyway.pipeline.PipelineSchema;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the sources that {@code read} and {@code references} describe. */
public final class Sources {

  private final Binding binding;
  private final Scope scope;
  private final Variables variables;

  public Sources(Binding binding, Variables variables) {
    this.binding = binding;
    this.variables = variables;
    scope = binding.scope(variables);
  }

  /** Checks the settings now, and returns what reads the header or asks the database. */
  public Supplier<Source> describe(ConfigNode source, boolean isPreview) {
    if (source.has("file")) {
      allowOnly(source, FileShapes.SOURCE, "a file");
      FileSettings settings = FileShapes.source(source, scope);
      return () -> new FileSource(settings);
    }
    if (source.has("table") == source.has("query")) {
      throw source.invalid(source.key() + " needs one of file, table and query");
    }
    allowOnly(source, PipelineSchema.DATABASE_SOURCE, "a table or a query");
    Database database = binding.database(source.get("connection"));
    String partitionBy = scope.text(source, "partition_by");
    if (source.has("table")) {
      String table = scope.text(source.get("table"));
      return () ->
          DatabaseSource.table(database, table, Scope.sql(source, "where"), partitionBy, variables);
    }
    if (source.has("where")) {
      throw source.get("where").invalid("where belongs with table; put the condition in the query");
    }
    return () ->
        DatabaseSource.query(
            database,
            source.get("query").text(),
            partitionBy,
            variables,
            isPreview || !database.isDryRun());
  }

  private static void allowOnly(ConfigNode source, Shape.Keys keys, String what) {
    source.allowOnly(Stream.concat(keys.names().stream(), Stream.of("cache")).toList(), what);
  }

  /** The cache of a reference that has one. */
  ReferenceCache cache(ConfigNode reference) {
    ConfigNode cache = reference.get("cache");
    Duration duration = scope.duration(cache.get("max_age"));
    return new ReferenceCache(scope.path(cache.get("file")), duration, fingerprint(reference));
  }

  /** A text that changes with whatever decides which rows a source gives, and with nothing else. */
  private String fingerprint(ConfigNode source) {
    if (source.has("file")) {
      return FileFingerprint.of(FileShapes.source(source, scope));
    }
    String sql = Scope.sql(source, "where") + " " + Scope.sql(source, "query");
    Map<String, @Nullable String> bound = new TreeMap<>();
    variables
        .values()
        .forEach(
            (name, value) -> {
              if (sql.toLowerCase(Locale.ROOT).contains(":" + name.toLowerCase(Locale.ROOT))) {
                bound.put(name, value.asText());
              }
            });
    return Arrays.asList(
                binding.database(source.get("connection")).id(),
                scope.text(source, "table"),
                sql,
                bound)
            .toString()
        // The partitions decide the rows' order, and so what "first" means.
        + Objects.toString(scope.text(source, "partition_by"), "");
  }
}
