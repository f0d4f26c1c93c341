BEGIN TRANSACTION;
CREATE TABLE commands (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
INSERT INTO "commands" VALUES(1,'"first"');
CREATE TABLE faces (
    evening TEXT, player TEXT, game TEXT, kind TEXT, colour TEXT, value INTEGER, count INTEGER NOT NULL,
    PRIMARY KEY (evening, player, game, kind, colour, value)
) WITHOUT ROWID;
INSERT INTO "faces" VALUES('2026-12-25','Ann','dice','d6','red',2,0);
INSERT INTO "faces" VALUES('2026-12-25','Ann','dice','d6','red',4,1);
CREATE TABLE labels (
    kind TEXT, name TEXT, rolls INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO "labels" VALUES('evening','2026-12-25',1);
INSERT INTO "labels" VALUES('game','dice',1);
INSERT INTO "labels" VALUES('player','Ann',1);
CREATE TABLE notes (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
INSERT INTO "notes" VALUES('identity','d264a2066cfe47efac1e40b520893a2e');
INSERT INTO "notes" VALUES('published',2);
INSERT INTO "notes" VALUES('table','{"format":1,"counter":7,"players":[{"name":"Ann","colours":[{"colour":"red","rgb":[190,30,35]}],"presets":[{"name":"Bite","game":"tooth-and-claw","check":"challenge","params":{"dice":4}}],"carried":{}}],"shared_colours":[],"carried":{},"claiming":null,"armed":[{"number":5,"game":"fivefold","check":"action","params":{"dice":3,"difficulty":1},"inherited":[],"player":"Ann","opponent":null,"fresh":true,"sides":{},"stand_ins":{}}],"plays":[{"game":"fivefold","check":"action","params":{"dice":3,"difficulty":1},"inherited":[],"player":"Ann","opponent":null,"armed":5,"roll":null,"kept":0,"plain":false,"touched":7,"answers":[[6,5,2]],"dice":[{"kind":"d6","value":6,"colour":null,"source":"typed","side":"a","answer":0,"counted":true,"photo":null,"box":null,"confidence":null,"rgb":null,"was":null,"doubt":null},{"kind":"d6","value":5,"colour":null,"source":"typed","side":"a","answer":0,"counted":true,"photo":null,"box":null,"confidence":null,"rgb":null,"was":null,"doubt":null},{"kind":"d6","value":2,"colour":null,"source":"typed","side":"a","answer":0,"counted":true,"photo":null,"box":null,"confidence":null,"rgb":null,"was":null,"doubt":null}],"gathered":[],"early":[],"bowl":null,"open_bowl":null,"sides":{},"photos":[],"notes":[]}],"held":[],"notices":[],"rolled_at":4,"last_throw":{"photo":"000002","number":2,"ids":[2,3],"faces":[["d6",2],["d6",4]]},"spheres_in_bowl":0,"bowl_photo":null}');
CREATE TABLE revisions (
    sequence INTEGER PRIMARY KEY,
    roll INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (roll, revision)
);
INSERT INTO "revisions" VALUES(1,1,1,'{"id":1,"revision":1,"status":"resolved","change":"rolled","time":"2026-12-25T12:16:58.017+00:00","clock_synced":null,"evening":"2026-12-25","station":"table","player":"Ann","opponent":null,"game":"dice","check":"roll","title":"Dice","plain":true,"params":{"notation":"any"},"answers":[[2,4]],"dice":[{"kind":"d6","value":2,"colour":"red","source":"read","side":"a","answer":0,"counted":true,"photo":"000002","box":[456,413,68,74],"confidence":0.99,"rgb":[190,30,35],"was":null,"doubt":null},{"kind":"d6","value":4,"colour":"red","source":"read","side":"a","answer":0,"counted":true,"photo":"000002","box":[661,415,73,70],"confidence":0.99,"rgb":[190,30,35],"was":null,"doubt":null}],"outcome":{"total":6},"summary":"Total 6","working":["2 + 4 = 6"],"notes":[],"odds":null,"photos":[{"name":"000002","width":960,"height":540}],"bowl":null,"inherited":[],"carried":{},"carried_before":{}}');
INSERT INTO "revisions" VALUES(2,1,2,'{"id":1,"revision":2,"status":"resolved","change":"corrected","time":"2026-12-25T12:16:58.017+00:00","clock_synced":null,"evening":"2026-12-25","station":"table","player":"Ann","opponent":null,"game":"dice","check":"roll","title":"Dice","plain":true,"params":{"notation":"any"},"answers":[[5,4]],"dice":[{"kind":"d6","value":5,"colour":"red","source":"typed","side":"a","answer":0,"counted":true,"photo":"000002","box":[456,413,68,74],"confidence":0.99,"rgb":[190,30,35],"was":2,"doubt":null},{"kind":"d6","value":4,"colour":"red","source":"read","side":"a","answer":0,"counted":true,"photo":"000002","box":[661,415,73,70],"confidence":0.99,"rgb":[190,30,35],"was":null,"doubt":null}],"outcome":{"total":9},"summary":"Total 9","working":["5 + 4 = 9"],"notes":[],"odds":null,"photos":[{"name":"000002","width":960,"height":540}],"bowl":null,"inherited":[],"carried":{},"carried_before":{}}');
CREATE TABLE rolls (
    id INTEGER PRIMARY KEY,
    sequence INTEGER NOT NULL REFERENCES revisions,
    status TEXT NOT NULL,
    evening TEXT NOT NULL,
    player TEXT,
    game TEXT NOT NULL
);
INSERT INTO "rolls" VALUES(1,2,'resolved','2026-12-25','Ann','dice');
CREATE INDEX rolls_by_evening ON rolls (evening);
CREATE INDEX rolls_by_player ON rolls (player);
CREATE INDEX rolls_by_game ON rolls (game);
COMMIT;
PRAGMA user_version = 1;
