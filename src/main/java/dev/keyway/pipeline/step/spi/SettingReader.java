package dev.keyway.pipeline.step.spi;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the values of settings, with {@code ${...}} filled in. */
public interface SettingReader {
  String text(ConfigNode setting);

  /** The items of an entry; none if it is absent. */
  List<String> texts(ConfigNode parent, String key);

  int number(ConfigNode setting);

  /** An entry's number, such as 0.8; null if it is absent. */
  default @Nullable Double fraction(ConfigNode parent, String key) {
    ConfigNode setting = parent.find(key).orElse(null);
    if (setting == null) {
      return null;
    }
    String text = text(setting);
    if (!text.matches("\\d{1,9}(\\.\\d*)?|\\.\\d+")) {
      throw setting.invalid(
          key + " is " + KeywayException.quote(text) + "; it must be 0 to 1, such as 0.8");
    }
    return Double.valueOf(text);
  }

  /** An absolute path or glob, or a URL. */
  String path(ConfigNode setting);

  /** A list of names and {@code {new: old}} maps, as the old name for each new one. */
  Map<String, String> renames(ConfigNode setting);

  /** A map of names to types. */
  Map<String, Type> types(ConfigNode setting);

  /** The items of a list. */
  default List<String> texts(ConfigNode setting) {
    return setting.list().stream().map(this::text).toList();
  }

  /** SQL as it was written, since its values are bound. YAML's null is SQL's. */
  static Map<String, String> sqlByName(Map<String, ConfigNode> settings) {
    Map<String, String> sql = new LinkedHashMap<>();
    settings.forEach((name, value) -> sql.put(name, value.isNull() ? "NULL" : value.text()));
    return sql;
  }
}
