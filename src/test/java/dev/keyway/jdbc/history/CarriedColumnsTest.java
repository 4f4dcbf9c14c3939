package dev.keyway.jdbc.history;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Defaults as the databases' catalogs show them. */
class CarriedColumnsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "0",
        "-1.5e3",
        "false",
        "'now()'::character varying",
        "'-1'::integer",
        "(0)::numeric(12,2)",
        "'{}'::text[]",
        "ARRAY[]::integer[]",
        "'low'::\"Sales\".mood",
        "'2000-01-01'::timestamp without time zone",
        "((0))",
        "(N'it''s')",
        "(CONVERT([bit],(0)))",
        "(0x)",
        "b'1'",
        "_utf8mb4'a'",
        "DATE '9999-12-31'",
        "CAST(1 AS DECIMAL(5, 2))",
        "TO_DATE('1900-01-01', 'YYYY-MM-DD')",
        "NULL"
      })
  void constantsAreCarriedOver(String sql) {
    assertThat(CarriedColumns.isConstant(sql), is(true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "now()",
        "CURRENT_DATE",
        "(now())::date",
        "nextval('s'::regclass)",
        "gen_random_uuid()",
        "uuid()",
        "UUID()",
        "(getdate())",
        "(CONVERT([date],getdate()))",
        "CAST(RANDOM() AS INT)",
        "SYSDATE",
        "CURRENT_USER",
        "date('now')",
        "(DATE())",
        "('a'::text || md5('b'))",
        "NEXT VALUE FOR \"PUBLIC\".\"S\"",
        "('now'::text)::date"
      })
  void computedDefaultsAreNot(String sql) {
    assertThat(CarriedColumns.isConstant(sql), is(false));
  }
}
