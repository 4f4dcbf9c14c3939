package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.testing.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a password is given or mistyped, no output and no report holds it. */
class PasswordsTest extends PipelineTestBase {
  private static final String STEPS =
      "steps: [read: {file: in.csv}, write: {connection: a, table: t, create: true}]\n";

  /** Each test has its own, since one that has been met is masked for as long as the JVM lives. */
  private final String password = "Zq" + Long.toHexString(System.nanoTime());

  private void assertHidden(Sandbox.Outcome outcome) {
    assertThat(outcome.out() + outcome.err(), not(containsString(password)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-p|login:@",
        "-p|login:@=x",
        "-p|login|@",
        "-p|login=|@",
        "-p|login=my|@",
        "login=@",
        "-P|login=@",
        "-Plogin=@",
        "--p|login=@",
        "--password|@",
        "--password=@",
        "--parallelism|login=@",
        "--report|-plogin=@",
        "--beam|@",
        "--beam|s3SecretKey=@"
      })
  void aMistypedOptionIsRefusedWithoutItsValue(String options) {
    box.write("in.csv", "n\n1\n");
    Sandbox.Outcome outcome =
        box.run(
            "params: {login: x}\nsteps: [read: {file: in.csv}, count: n]\n",
            options.replace("@", password).split("\\|", 0));
    outcome.failedWith(2);
    assertHidden(outcome);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "connections: {a: {url: x, password:@}}",
        "connections: {a: {url: x, password @}}",
        "connections: {a: {url: x, password=@}}",
        "connections: {a: {url: x, password:@: y}}",
        "connections: {a: {url: x, pasword:@}}",
        "connections: {a: {url: x, password: ab,@}}",
        "connections: { a: { url: x, password: ab,@ } }",
        "connections: {a: {url: x, password: !@!x y}}",
        "connections: {a: {url: x, password: 'a${@}b'}}",
        "connections: {a: {url:jdbc:oracle:thin:u/@}}",
        "connections: {a: {url: x, properties: {sslpassword:@}}}",
        "connections: {a: {url: x, properties: {sslpassword: ab,@}}}",
        "params: {login:@}",
        "params: {db_password: ab,@}",
        "params: {api_key: {type: int, default: @}}"
      })
  void aMistypedFileIsRefusedWithoutItsPassword(String line) {
    box.write("in.csv", "n\n1\n");
    Sandbox.Outcome outcome =
        box.run(
            line.replace("@", password) + "\n" + STEPS,
            "--debug",
            "--report=" + box.path("run.json"));
    assertThat(outcome.failedWith(2), startsWith("pipeline.yaml, line 1"));
    assertHidden(outcome);
    assertThat(box.read("run.json"), not(containsString(password)));
  }

  @Test
  void aValueKeepsItsQuotesAndEqualSigns() {
    box.write("in.csv", "n\n1\n");
    box.run(
            "params: {v: }\nsteps: [read: {file: in.csv}, derive: {n: ':v'}, write: {file: out.csv}]\n",
            "-p",
            "v=a\"b=c")
        .succeeded();
    assertThat(box.rows("out.csv"), contains("\"a\"\"b=c\""));
  }
}
