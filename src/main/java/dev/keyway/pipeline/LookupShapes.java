package dev.keyway.pipeline;

import static dev.keyway.pipeline.yaml.Shape.NUMBER;
import static dev.keyway.pipeline.yaml.Shape.SQL;
import static dev.keyway.pipeline.yaml.Shape.TEXT;
import static dev.keyway.pipeline.yaml.Shape.choice;

import dev.keyway.lookup.JoinStrategy;
import dev.keyway.lookup.MissingPolicy;
import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.pipeline.step.GroupStep;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.pipeline.yaml.Shape.Either;
import dev.keyway.pipeline.yaml.Shape.Key;
import dev.keyway.pipeline.yaml.Shape.Keys;
import dev.keyway.pipeline.yaml.Shape.ListOf;
import dev.keyway.pipeline.yaml.Shape.MapOf;

/** The settings of a lookup step. */
@SuppressWarnings("BadImport") // Key reads best unqualified in a table of keys.
public final class LookupShapes {
  /** What a NULL in a key does. */
  public enum Nulls {
    MISSING,
    MATCH
  }

  private static final Shape NAMES = new ListOf(TEXT);

  private static final Keys FUZZY =
      new Keys(
              new Key(
                  "similarity", TEXT, "With ~, a column for how alike the rows are, from 0 to 1."),
              new Key(
                  "confidence",
                  TEXT,
                  "With ~, a column for how likely the match is right, from 0 to 1."),
              new Key(
                  "top",
                  NUMBER,
                  "With ~, how many of the best candidates to give, each in a row of its own."))
          .and(GroupStep.MINIMUMS);

  private static final Keys POLICIES =
      new Keys(
          new Key(
              "take",
              new ListOf(new Either(new MapOf(TEXT), TEXT)),
              "The reference's columns to add: a list, or {output: reference}."),
          new Key(
              "missing",
              choice(MissingPolicy.class),
              "What happens to a row with no match. The default is fail."),
          new Key(
              "defaults", new MapOf(TEXT), "The taken columns' values for a row with no match."),
          new Key(
              "max_missing",
              TEXT,
              "A count or a percentage of rows with no match, above which the run fails."),
          new Key(
              "multiple",
              choice(Multiple.class),
              "What happens to a row with several candidates. The default is fail."),
          new Key("order_by", NAMES, "What first and last mean, such as valid_from desc."),
          new Key(
              "strategy",
              choice(JoinStrategy.class),
              "How rows and candidates meet. The default is auto."),
          new Key("cache_rows", NUMBER, "How many rows the query strategy remembers."));

  public static final Keys BY_REFERENCE =
      POLICIES
          .and(
              new Keys(
                  new Key("from", TEXT, "A reference, or an earlier step."),
                  new Key(
                      "match",
                      NAMES,
                      "Conditions that must all hold: input OP reference, or one name for both sides. ~ is fuzzy."),
                  new Key(
                      "ignore",
                      new ListOf(choice(Ignore.class)),
                      "Differences in text to overlook."),
                  new Key(
                      "nulls",
                      choice(Nulls.class),
                      "Whether NULL equals NULL. The default is missing."),
                  new Key(
                      "insert",
                      new Keys(
                          new Key(
                              "values",
                              new MapOf(SQL),
                              "More columns, as expressions over the first row with the key."),
                          new Key(
                              "generate", TEXT, "A column that gets its greatest value plus one."),
                          new Key(
                              "call",
                              SQL,
                              "A procedure in place of the INSERT; taken columns are its OUT parameters.")),
                      "How missing: insert makes a member.")))
          .and(FUZZY);

  private static final Keys OWN_SQL =
      new Keys(
          new Key("connection", TEXT, "The name of a connection."),
          new Key(
              "query",
              SQL,
              "Your own SQL in place of from and match, binding input columns as :name."));

  public static final Keys BY_QUERY = POLICIES.and(OWN_SQL);

  static final Keys ALL = BY_REFERENCE.and(OWN_SQL);

  private LookupShapes() {}
}
