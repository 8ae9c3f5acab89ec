using System.Collections.Generic;

namespace Troupe;

/// <summary>A command has run, and the reads already show its result.</summary>
public sealed class Reply(JsonData json) : View(json)
{
    public long Tick { get; } = json.Whole("tick");
    /// <summary>The item that was worn, moved or split off.</summary>
    public string? Id { get; } = json.TextOrNull("id");
    /// <summary>What a script's command returned.</summary>
    public JsonData Result { get; } = json["result"];
}

/// <summary>Something that a character in view did.</summary>
public sealed class ActionEvent(JsonData json) : View(json)
{
    public string Who { get; } = json.Text("who");
    public ulong Entity { get; } = json.Need("entity").AsEntity();
    /// <summary>Such as "emote", with the key "yes".</summary>
    public string Kind { get; } = json.Text("kind");
    public string? Key { get; } = json.TextOrNull("key");
    public long Seq { get; } = json.Whole("seq");
    public long Tick { get; } = json.Whole("tick");
    /// <summary>The other character of an attack, a cast or a hit, if that one is in view.</summary>
    public string? Target { get; } = json.TextOrNull("target");
    public ulong? TargetEntity { get; } = json.Find("target_entity")?.AsEntity();
    /// <summary>Of a hit.</summary>
    public long? Amount { get; } = json.Find("amount")?.AsWhole();
}

/// <summary>What a renderer must act on.</summary>
public sealed class ViewChange(JsonData json) : View(json)
{
    /// <summary>"entered", "left", "redrawn", "thing_entered", "thing_left" or "thing_changed".</summary>
    public string Kind { get; } = json.Text("kind");
    public ulong Entity { get; } = json.Need("entity").AsEntity();
    public long Tick { get; } = json.Whole("tick");
    /// <summary>With the slots, what is drawn differently. If a "redrawn" has neither, redraw it all.</summary>
    public IReadOnlyList<string> Regions { get; } = json.Texts("regions");
    public IReadOnlyList<string> Slots { get; } = json.Texts("slots");
}

public sealed class ZoneChange(JsonData json) : View(json)
{
    public string Key { get; } = json.Text("key");
    public bool NewContent { get; } = json.Flag("new_content");
}

/// <summary>Something that happened to the player unasked, such as an item going dormant.</summary>
public sealed class Notice(JsonData json) : View(json)
{
    public string Kind { get; } = json.Text("kind");
    public string Message { get; } = json.Text("message");
    public string? Error { get; } = json.TextOrNull("error");
    public string? Id { get; } = json.TextOrNull("id");
    /// <summary>With the data, for the kind "message", which the game's scripts or its backend send.</summary>
    public string? Topic { get; } = json.TextOrNull("topic");
    public JsonData Data { get; } = json["data"];
}
