package dev.keyway.pipeline.step;

import dev.keyway.data.Type;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the values of settings, with {@code ${...}} filled in. */
public interface SettingReader {
  String text(ConfigNode setting);

  /** The items of an entry; none if it is absent. */
  List<String> texts(ConfigNode parent, String key);

  int number(ConfigNode setting);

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
