package dev.keyway.script;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A script's class files, which travel to the workers with the job.
 *
 * @param path what messages call its source
 * @param main the class that implements {@link RowScript}
 */
public record CompiledScript(String path, Map<String, byte[]> classes, String main)
    implements Serializable {
  /**
   * Finds the script's class. Throws {@code invalid} unless there is exactly one that can be made.
   */
  static CompiledScript of(String path, Map<String, byte[]> classes) {
    Loader loader = new Loader(classes);
    List<String> scripts =
        classes.keySet().stream()
            .filter(
                name -> {
                  Class<?> type = loader.load(name);
                  return RowScript.class.isAssignableFrom(type)
                      && type.getEnclosingClass() == null
                      && !Modifier.isAbstract(type.getModifiers());
                })
            .toList();
    if (scripts.size() != 1) {
      throw KeywayException.invalid(
          path
              + " must have exactly one top-level class that implements "
              + RowScript.class.getName()
              + ", but has "
              + scripts.size());
    }
    CompiledScript script = new CompiledScript(path, classes, scripts.get(0));
    script.load();
    return script;
  }

  /** Loads the classes anew, without running any of their code. */
  Constructor<?> load() {
    try {
      Constructor<?> constructor = new Loader(classes).load(main).getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor;
    } catch (NoSuchMethodException e) {
      throw KeywayException.invalid(
          path + ": " + main + " needs a constructor without arguments", e);
    }
  }

  /** What the script threw, with the last of its own lines that ran. */
  String describe(Throwable thrown) {
    String line =
        Arrays.stream(thrown.getStackTrace())
            .filter(frame -> classes.containsKey(frame.getClassName()))
            .findFirst()
            .map(frame -> ", line " + frame.getLineNumber())
            .orElse("");
    String problem =
        thrown instanceof KeywayException
            ? thrown.getMessage()
            : thrown.toString().replaceFirst("^java\\.lang\\.", "");
    return Storage.name(path) + line + ": " + KeywayException.printable(String.valueOf(problem));
  }

  private static final class Loader extends ClassLoader {
    private final Map<String, byte[]> classes;

    Loader(Map<String, byte[]> classes) {
      super(RowScript.class.getClassLoader());
      this.classes = classes;
    }

    Class<?> load(String name) {
      try {
        return loadClass(name);
      } catch (ClassNotFoundException | LinkageError | SecurityException e) {
        throw KeywayException.invalid("cannot load the script's class " + name + ": " + e, e);
      }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      byte[] code = classes.get(name);
      if (code == null) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, code, 0, code.length);
    }
  }
}
