IF OBJECT_ID('enrolment') IS NULL CREATE TABLE enrolment (
  student_no  NVARCHAR(7) PRIMARY KEY,
  surname     NVARCHAR(50),
  title       NVARCHAR(4),
  born_in     NVARCHAR(3),
  lives_in    NVARCHAR(3),
  citizen_of  NVARCHAR(3),
  speaks      NVARCHAR(2),
  taught_in   NVARCHAR(2),
  major       NVARCHAR(3),
  minor       NVARCHAR(3),
  campus      NVARCHAR(1),
  study_mode  NVARCHAR(1),
  study_level NVARCHAR(1),
  funding     NVARCHAR(1)
);

IF NOT EXISTS (SELECT 1 FROM enrolment)
  INSERT INTO enrolment VALUES
    ('0000017', 'Achterberg', 'MS', '056', '056', '056', 'nl', 'en', 'GEO', 'MUS', 'N', 'F', '1', 'S'),
    ('0000018', 'Quiroga', 'DR', '032', '056', '032', 'es', 'nl', 'MUS', NULL, 'S', 'P', '2', 'F'),
    ('0000019', 'Tuilagi', 'CPT', '882', '32', '882', 'en', 'en', 'LAW', 'GEO', 'N', 'F', '2', 'S');
