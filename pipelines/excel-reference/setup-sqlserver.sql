IF OBJECT_ID('room_booking') IS NULL BEGIN
  CREATE TABLE room_booking (booking_no INT, room_id INT, team NVARCHAR(50));
  INSERT INTO room_booking VALUES
    (1, 2, 'Payroll'), (2, 1, 'Design'), (3, 2, 'Support');
END;

IF OBJECT_ID('room_repair') IS NULL BEGIN
  CREATE TABLE room_repair (room_id INT, fault NVARCHAR(50));
  INSERT INTO room_repair VALUES
    (3, 'Loose blind'), (1, 'Dead socket');
END;
