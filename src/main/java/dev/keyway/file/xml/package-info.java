/** XML documents, streamed one record at a time. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.xml;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
