/** What the entries of a job do, other than SQL and pipelines: files, waits and commands. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.run.entry;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
