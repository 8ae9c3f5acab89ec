namespace Troupe.Tests;

internal static class JsonTests
{
    public static void ValuesSurviveBeingWrittenAndRead()
    {
        const string text = "\"\\/\0\n\u001f é 😀 \uffff";
        var sent = new JsonData { ["__type"] = long.MinValue, [text] = JsonData.ListOf(text, 0.1, -1e-7, true, JsonData.Null, new()) };
        JsonData read = JsonData.Parse(sent.ToString());
        IReadOnlyList<JsonData> list = read[text].AsList();
        Equal((long.MinValue, text, 0.1, -1e-7), (read["__type"].AsWhole(), list[0].AsText(), list[1].AsNumber(), list[2].AsNumber()));
        Equal((true, JsonKind.Null, 0, JsonKind.Null), (list[3].AsFlag(), list[4].Kind, list[5].AsMap().Count, read["absent"].Kind));
        Equal("\b\f\n\r\t/😀", JsonData.Parse(""" "\b\f\n\r\t\/\ud83d\uDE00" """).AsText());
        Equal(300, JsonData.Parse("3.0e2").AsWhole());
    }

    public static void EveryWholeTypeIsAValue() =>
        Equal("[1,-2,3,-4,5,6,7,8]", JsonData.ListOf((byte)1, (sbyte)-2, (ushort)3, (short)-4, 5u, 6, 7ul, 8L).ToString());

    public static void RetryingForEverIsTheLongestThatTheLibraryTakes()
    {
        foreach (TimeSpan limit in new[] { System.Threading.Timeout.InfiniteTimeSpan, TimeSpan.MaxValue })
        {
            Equal(int.MaxValue, new ClientOptions { RetryFor = limit }.ToJson()["retry_for_ms"].AsWhole());
        }
    }

    public static void WhatIsNotJsonIsRefused()
    {
        string[] faulty = ["", "{", "[1,]", "[,1]", "{\"a\"}", "{a:1}", "01", "1.", "-", "nul", "1 2", "\"a", "\"\\", "\"\\x\"", "\"\\u12\"", "\"\n\""];
        foreach (string json in faulty.Append(new string('[', 100_000))) Throws<FormatException>(() => JsonData.Parse(json));
        Throws<InvalidOperationException>(() => JsonData.Parse("1").AsText());
        Throws<InvalidOperationException>(() => JsonData.Null["key"] = 1);
        Throws<OverflowException>(() => JsonData.Parse("1.5").AsWhole());
        Refused("bad_request", () => _ = new JsonData { ["x"] = double.NaN });
        var loop = new JsonData();
        loop["self"] = loop;
        Refused("bad_request", () => _ = loop.ToString(), "deep");
    }
}
