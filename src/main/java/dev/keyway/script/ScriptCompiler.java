package dev.keyway.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles a script in memory, with the JDK's compiler and Keyway's class path. */
public final class ScriptCompiler {
  /** Java 17's class files, which every worker can load. */
  private static final List<String> OPTIONS =
      List.of("-source", "17", "-target", "17", "-proc:none", "-implicit:none", "-g");

  private ScriptCompiler() {}

  /**
   * Runs none of the script's code. Throws {@code invalid}, with the line of the first mistake.
   *
   * @param path what messages call the source
   */
  public static CompiledScript compile(String path, String source) {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw KeywayException.invalid(
          "a script needs Java's compiler, which "
              + System.getProperty("java.home")
              + " lacks; set JAVA_HOME to a JDK");
    }
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    Map<String, byte[]> classes = new HashMap<>();
    boolean isCompiled;
    try (JavaFileManager files =
        new InMemory(compiler.getStandardFileManager(null, Locale.ROOT, UTF_8), classes)) {
      isCompiled =
          compiler
              .getTask(
                  new StringWriter(),
                  files,
                  diagnostics,
                  OPTIONS,
                  null,
                  List.of(new SourceText(source)))
              .call();
    } catch (IOException e) {
      throw KeywayException.invalid("cannot compile " + path + ": " + Storage.explain(e), e);
    }
    if (!isCompiled) {
      throw KeywayException.invalid(
          diagnostics.getDiagnostics().stream()
              .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
              .findFirst()
              .map(
                  error ->
                      path
                          + ", line "
                          + error.getLineNumber()
                          + ": "
                          + oneLine(error.getMessage(Locale.ROOT)))
              .orElse(
                  "the compiler gave up on "
                      + path
                      + "; simplify its most deeply nested expression"));
    }
    return CompiledScript.of(path, classes);
  }

  private static String oneLine(String message) {
    return KeywayException.printable(
        message
            .lines()
            .map(line -> line.strip().replaceAll(" +", " "))
            .collect(Collectors.joining("; ")));
  }

  private static final class SourceText extends SimpleJavaFileObject {
    private final String text;

    SourceText(String text) {
      super(URI.create("script:///Script.java"), Kind.SOURCE);
      this.text = text;
    }

    @Override
    public CharSequence getCharContent(boolean ignoresEncodingErrors) {
      return text;
    }

    /** A public class need not be named after its file. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }

  /** Keeps the class files in a map. */
  private static final class InMemory extends ForwardingJavaFileManager<JavaFileManager> {
    private final Map<String, byte[]> classes;

    InMemory(JavaFileManager files, Map<String, byte[]> classes) {
      super(files);
      this.classes = classes;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
      return new SimpleJavaFileObject(
          URI.create("script:///" + classes.size() + kind.extension), kind) {
        @Override
        public OutputStream openOutputStream() {
          return new ByteArrayOutputStream() {
            @Override
            public void close() {
              classes.put(name, toByteArray());
            }
          };
        }
      };
    }
  }
}
