package dev.keyway.cli;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Says what is wrong with a command line. It repeats no value, since any may be a password. */
final class Refusals {
  private Refusals() {}

  /** Prints the refusal, and returns the exit status. */
  static int print(CommandLine.ParameterException wrong, String[] args) {
    CommandLine command = wrong.getCommandLine();
    command.getErr().println("keyway: " + Secret.redact(message(wrong, List.of(args))));
    CommandLine.UnmatchedArgumentException.printSuggestions(wrong, command.getErr());
    command.getErr().println("See " + command.getCommandSpec().qualifiedName() + " --help.");
    return KeywayException.Kind.INVALID.exitStatus();
  }

  private static String message(CommandLine.ParameterException wrong, List<String> args) {
    if (wrong instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String first = unmatched.getUnmatched().get(0);
      int position = args.indexOf(first);
      if (first.startsWith("-")) {
        return "there is no option " + first.replaceFirst("(?s)^(--[\\w-]*|-.?).*", "$1");
      }
      return position == 0
          ? "there is no command " + KeywayException.quote(first.replaceFirst("(?s)=.*", ""))
          : "argument %s is not expected. Write a parameter as -p NAME=VALUE, in quotes if it holds a space"
              .formatted(position + 1);
    }
    return String.valueOf(wrong.getMessage()).replaceAll("(?s)('[^' ]*=).*'", "$1****'");
  }

  /**
   * The values of a repeated option that takes {@code NAME=VALUE}, each exactly as it was given.
   */
  static Map<String, String> pairs(String option, List<String> given) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (int i = 0; i < given.size(); i++) {
      String[] pair = given.get(i).split("=", 2);
      if (pair.length < 2 || pair[0].isEmpty() || pair[0].contains(":")) {
        throw KeywayException.invalid(
            "%s needs NAME=VALUE, with no space around the =%s"
                .formatted(option, given.size() == 1 ? "" : "; mend number " + (i + 1)));
      }
      Secret.note(pair[0], pair[1]);
      pairs.put(pair[0], pair[1]);
    }
    return pairs;
  }
}
